/* Links a vertex and a fragment shader, writes them as DXIL, and prints their reflection. */

#include <tepui/tepui.h>

#include <stdio.h>
#include <stdlib.h>

static void print(const TepuiMessage *message, void *stream) {
  fprintf(stream, "%s: %s: %s\n", message->file, message->isError ? "error" : "warning",
          message->text);
}

static void require(bool succeeded, const char *path) {
  if (!succeeded) {
    perror(path);
    exit(1);
  }
}

static TepuiSource *readSource(const char *path) {
  FILE *file = fopen(path, "rb");
  require(file && !fseek(file, 0, SEEK_END), path);
  size_t size = ftell(file);
  void *bytes = malloc(size);
  rewind(file);
  require(bytes && fread(bytes, 1, size, file) == size && !fclose(file), path);
  TepuiSource *source = tepuiCreateSource(TEPUI_FORMAT_SPIRV, path, bytes, size);
  free(bytes);
  return source;
}

static void writeShader(const TepuiResult *result, size_t shader) {
  char path[64];
  snprintf(path, sizeof path, "%s.dxil", tepuiGetString(result, shader, "stage"));
  size_t size;
  const void *code = tepuiGetCode(result, shader, &size);
  FILE *file = fopen(path, "wb");
  require(file && fwrite(code, 1, size, file) == size && !fclose(file), path);
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s VERTEX.spv FRAGMENT.spv\n", argv[0]);
    return 1;
  }
  TepuiCompiler *compiler = tepuiCreateCompiler();
  TepuiOptions *options = tepuiCreateOptions(print, stderr);
  tepuiSetOption(options, "flip-y", "always");
  TepuiSource *sources[] = {readSource(argv[1]), readSource(argv[2])};

  TepuiResult *result = tepuiLink(compiler, sources, 2, options);
  int status = result ? 0 : 1;
  for (size_t shader = 0; shader < tepuiGetShaderCount(result); ++shader) {
    writeShader(result, shader);
    puts(tepuiGetReflection(result, shader));
  }

  tepuiDestroyResult(result);
  tepuiDestroySource(sources[0]);
  tepuiDestroySource(sources[1]);
  tepuiDestroyOptions(options);
  tepuiDestroyCompiler(compiler);
  return status;
}
