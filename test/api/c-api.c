/* Goes through the C API. Takes the SPIR-V of c-api.comp, and prints what it finds. */

#include "tepui/tepui.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { kThreads = 4, kRounds = 50 };

static TepuiCompiler *compiler;
static TepuiSource *spirv;

static void print(const TepuiMessage *message, void *prefix) {
  printf("%s %s [%s:%u:%u] %s\n", (const char *)prefix, message->isError ? "error" : "warning",
         message->file, message->line, message->column, message->text);
}

static long long getNumber(const TepuiResult *result, const char *path) {
  int64_t number;
  return tepuiGetNumber(result, 0, path, &number) ? number : -1;
}

static TepuiResult *specialize(TepuiCompiler *with, TepuiSource *source, int size) {
  char value[16];
  snprintf(value, sizeof value, "0=%d", size);
  TepuiOptions *options = tepuiCreateOptions(print, "specialize");
  tepuiSetOption(options, "spec", value);
  TepuiResult *result = tepuiCompile(with, source, options);
  tepuiDestroyOptions(options);
  return result;
}

static TepuiResult *expected[kRounds];

static void *countMatches(void *matches) {
  for (int round = 0; round < kRounds; ++round) {
    TepuiResult *result = specialize(compiler, spirv, round + 1);
    size_t size, expectedSize;
    const void *code = tepuiGetCode(result, 0, &size);
    const void *expectedCode = tepuiGetCode(expected[round], 0, &expectedSize);
    *(int *)matches += code && size == expectedSize && !memcmp(code, expectedCode, size) &&
                       getNumber(expected[round], "group_size.0") == round + 1;
    tepuiDestroyResult(result);
  }
  return NULL;
}

/* One compiler, one source and the expected results are shared by all threads. */
static void useThreads(const char *bytes, size_t size) {
  for (int round = 0; round < kRounds; ++round) {
    TepuiSource *fresh = tepuiCreateSource(TEPUI_FORMAT_SPIRV, "fresh", bytes, size);
    expected[round] = specialize(compiler, fresh, round + 1);
    tepuiDestroySource(fresh);
  }
  pthread_t threads[kThreads];
  int matches[kThreads] = {0};
  for (int i = 0; i < kThreads; ++i)
    pthread_create(&threads[i], NULL, countMatches, &matches[i]);
  for (int i = 0; i < kThreads; ++i) {
    pthread_join(threads[i], NULL);
    printf("thread: %d match\n", matches[i]);
  }
  for (int round = 0; round < kRounds; ++round)
    tepuiDestroyResult(expected[round]);
}

static void compileText(TepuiFormat format, const char *text, const char *name, const char *value) {
  TepuiOptions *options = tepuiCreateOptions(print, "text");
  tepuiSetOption(options, name, value);
  TepuiSource *source = tepuiCreateSource(format, "text", text, strlen(text));
  TepuiResult *result = tepuiCompile(compiler, source, options);
  for (size_t i = 0; i < tepuiGetShaderCount(result); ++i)
    printf("text gives %.3s\n", (const char *)tepuiGetCode(result, i, NULL) + 1);
  tepuiDestroyResult(result);
  tepuiDestroySource(source);
  tepuiDestroyOptions(options);
}

static void buildProgram(void) {
  const char *library = "float twice(float x) { return x + x; }";
  const char *kernel =
      "#include \"twice.h\"\nkernel void k(global float *p) { *p = twice(VALUE); }";
  TepuiOptions *options = tepuiCreateOptions(print, "program");
  tepuiSetOption(options, "header", "twice.h=float twice(float);");
  tepuiSetOption(options, "D", "VALUE=p[1]");
  TepuiSource *sources[] = {
      tepuiCreateSource(TEPUI_FORMAT_OPENCL, "k.cl", kernel, strlen(kernel)),
      tepuiCreateSource(TEPUI_FORMAT_OPENCL, "t.cl", library, strlen(library))};
  tepuiBuildProgram(compiler, sources, 1, /*isLibrary=*/false, options);
  TepuiResult *program = tepuiBuildProgram(compiler, sources, 2, /*isLibrary=*/false, options);
  size_t size;
  const void *code = tepuiGetCode(program, 0, &size);
  TepuiSource *linked = tepuiCreateSource(TEPUI_FORMAT_SPIRV, "linked", code, size);
  TepuiResult *result = program ? tepuiCompile(compiler, linked, options) : NULL;
  if (result)
    printf("program has %s, as %.4s\n", tepuiGetString(program, 0, "kernels.0"),
           (const char *)tepuiGetCode(result, 0, NULL));
  tepuiDestroyResult(result);
  tepuiDestroyResult(program);
  tepuiDestroySource(linked);
  tepuiDestroySource(sources[0]);
  tepuiDestroySource(sources[1]);
  tepuiDestroyOptions(options);
}

static void useOptions(void) {
  TepuiOptions *options = tepuiCreateOptions(print, "option");
  tepuiSetOption(options, "colour", "red");
  tepuiSetOption(options, "shader-model", "5.1");
  tepuiSetOption(options, "check", "yes");
  tepuiSetOption(options, "bindings", "{");
  tepuiSetOption(options, "bindings", "{\"bindings\": [{\"binding\": 2, \"register\": 9}]}");
  TepuiResult *result = tepuiCompile(compiler, spirv, options);
  printf("%s has %lld resource, %s at %lld; nothing at %lld %lld %d\n",
         tepuiGetString(result, 0, "entry"), getNumber(result, "resources"),
         tepuiGetString(result, 0, "resources.0.class"), getNumber(result, "resources.0.register"),
         getNumber(result, "resources.1.register"), getNumber(result, "entry"),
         tepuiGetReflection(result, 1) == NULL);

  TepuiResult *signature = tepuiMakeRootSignature(&result, 1, options);
  printf("root signature %.4s with %lld parameter\n",
         (const char *)tepuiGetCode(signature, 0, NULL), getNumber(signature, "root_signature"));
  tepuiDestroyResult(signature);
  tepuiDestroyResult(result);

  tepuiLink(compiler, (TepuiSource *[]){spirv, spirv}, 2, options);
  tepuiCompile(compiler, NULL, options);
  tepuiSetOption(options, "target", "r600");
  tepuiCompile(compiler, spirv, options);
  tepuiDestroyOptions(options);
}

int main(int argc, char **argv) {
  static char bytes[1 << 16];
  size_t size = fread(bytes, 1, sizeof bytes, stdin);
  compiler = tepuiCreateCompiler();
  spirv = tepuiCreateSource(TEPUI_FORMAT_SPIRV, "a.spv", bytes, size);
  useOptions();
  useThreads(bytes, size);

  const char *kernel = "gpu.module @m { gpu.func @k() kernel attributes "
                       "{known_block_size = array<i32: 1, 1, 1>} { gpu.return } }";
  compileText(TEPUI_FORMAT_SPIRV, kernel, "target", "dxil");
  compileText((TepuiFormat)99, kernel, "target", "dxil");
  compileText(TEPUI_FORMAT_MLIR, kernel, "target", "r600");
  compileText(TEPUI_FORMAT_MLIR, "\n  nonsense", "target", "dxil");
  buildProgram();

  /* A source may outlive the compilers that it has met. */
  tepuiDestroyCompiler(compiler);
  tepuiDestroySource(spirv);
  return 0;
}
