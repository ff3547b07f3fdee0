#!/bin/sh
exec "$TEPUI_LLVM/bin/lit" --verbose --workers=1 "$@"
