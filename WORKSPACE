workspace(name = "tepui")

# Stands in for the download that Bazel would otherwise start.
local_repository(
    name = "rules_cc",
    path = "bazel/stubs/rules_cc",
)

load("//bazel:repositories.bzl", "tepui_repositories")

tepui_repositories()
