"""The release that this tree is, or leads to."""

VERSION = "0.1.0"

VERSION_DEFINE = "TEPUI_VERSION='\"%s\"'" % VERSION
