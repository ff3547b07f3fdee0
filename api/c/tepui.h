/* Tepui's C API. docs/embedding.md introduces it.
 *
 * Any function may be called from any thread, and threads may share every handle, except that
 * nothing may use options while they are being set, or a handle while it is being destroyed. No
 * function keeps a pointer that it is given, but for the handler's. Strings are UTF-8 and end in a
 * zero. What a result gives lives as long as the result. Destroying NULL does nothing. */

#ifndef TEPUI_TEPUI_H
#define TEPUI_TEPUI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

/* Keeps what serves many compiles: make one, and keep it. */
typedef struct TepuiCompiler TepuiCompiler;
typedef struct TepuiOptions TepuiOptions;
/* An input. One that is compiled again is kept as it was read, so specializing it is cheap. */
typedef struct TepuiSource TepuiSource;
/* The shaders of a compile that succeeded, numbered from 0. */
typedef struct TepuiResult TepuiResult;

typedef enum TepuiFormat {
  TEPUI_FORMAT_SPIRV,
  TEPUI_FORMAT_SPIRV_ASSEMBLY,
  /* Text or bytecode. */
  TEPUI_FORMAT_MLIR,
  TEPUI_FORMAT_OPENCL
} TepuiFormat;

/* Later releases may add members at the end. */
typedef struct TepuiMessage {
  bool isError;
  const char *text;
  /* The source's name, or a file that the source names. Empty for a message about an option. */
  const char *file;
  /* From 1; 0 if there is none. */
  uint32_t line, column;
} TepuiMessage;

/* Is called on the thread whose call has the error or warning. */
typedef void (*TepuiMessageHandler)(const TepuiMessage *message, void *userData);

/* NOLINTEND(modernize-use-using) */

/* Such as "0.1.0". */
const char *tepuiGetVersion(void);

TepuiCompiler *tepuiCreateCompiler(void);
void tepuiDestroyCompiler(TepuiCompiler *compiler);

/* `handler`, which may be NULL, gets the messages of every call that is given these options. */
TepuiOptions *tepuiCreateOptions(TepuiMessageHandler handler, void *userData);
void tepuiDestroyOptions(TepuiOptions *options);
/* Takes a flag of tepuic without its dashes, such as ("shader-model", "6.6") or ("spec", "0=64").
 * A switch takes NULL. Where tepuic takes the name of a file, this takes its contents. */
bool tepuiSetOption(TepuiOptions *options, const char *name, const char *value);

/* Copies the bytes. `name` stands in messages. */
TepuiSource *tepuiCreateSource(TepuiFormat format, const char *name, const void *bytes,
                               size_t size);
void tepuiDestroySource(TepuiSource *source);

/* These four give NULL after an error. `options` may be NULL. */

/* Compiles every entry point, or the one that the option "entry" names. */
TepuiResult *tepuiCompile(TepuiCompiler *compiler, TepuiSource *source,
                          const TepuiOptions *options);
/* Compiles the stages of one pipeline together; the shaders are in the order of the sources. Or
 * links OpenCL sources, and compiles their kernels. */
TepuiResult *tepuiLink(TepuiCompiler *compiler, TepuiSource *const *sources, size_t count,
                       const TepuiOptions *options);
/* Compiles and links OpenCL C and Kernel SPIR-V for no target yet. The code of its one "shader" is
 * SPIR-V, to be a source in its turn, and the reflection lists its "kernels" and their
 * "signatures". A library, or a single object, may leave symbols undefined. */
TepuiResult *tepuiBuildProgram(TepuiCompiler *compiler, TepuiSource *const *sources, size_t count,
                               bool isLibrary, const TepuiOptions *options);
/* Its one "shader" is a root signature for all DXIL shaders of the results, and that shader's
 * reflection has the layout, as "root_signature". */
TepuiResult *tepuiMakeRootSignature(TepuiResult *const *results, size_t count,
                                    const TepuiOptions *options);
void tepuiDestroyResult(TepuiResult *result);

size_t tepuiGetShaderCount(const TepuiResult *result);

/* The rest give NULL or false if there is no such shader, or nothing of that kind at the path. */

/* The signed DXIL container, or the R600 object. */
const void *tepuiGetCode(const TepuiResult *result, size_t shader, size_t *size);
/* The JSON that `tepuic --reflect` writes for one shader. */
const char *tepuiGetReflection(const TepuiResult *result, size_t shader);
/* These two read that JSON at a path such as "stage" or "resources.0.register". The number of an
 * array is its length, and that of a boolean 0 or 1. */
const char *tepuiGetString(const TepuiResult *result, size_t shader, const char *path);
bool tepuiGetNumber(const TepuiResult *result, size_t shader, const char *path, int64_t *number);

#ifdef __cplusplus
}
#endif

#endif
