// What OpenCL C is compiled with.

#ifndef TEPUI_TARGETS_OPENCL_OPTIONS_H
#define TEPUI_TARGETS_OPENCL_OPTIONS_H

#include <map>
#include <string>
#include <vector>

namespace tepui::opencl {

struct Options {
  /// Those of `clBuildProgram`, a word each: `-I`, `-D`, `-U`, `-w`, `-W…` and `-cl-…`.
  std::vector<std::string> arguments;
  /// The text of headers by the name that `#include` gives. They come before any `-I`.
  std::map<std::string, std::string> headers;

  bool operator==(const Options &other) const {
    return arguments == other.arguments && headers == other.headers;
  }
};

/// A whole program exports nothing but its kernels, and is quicker to compile for it.
enum class Use { Object, WholeProgram };

} // namespace tepui::opencl

#endif
