// Replaces what later versions of GLSL removed, token by token.

#include "tepui/execution/scripts/OpenGlSource.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::StringLiteral;
using llvm::StringRef;

namespace tepui::execution {

namespace {
/// A word, a mark or a whole #version or #extension line, with the spaces and comments before it.
struct Token {
  StringRef before;
  std::string text;
};

/// A built-in variable of the compatibility profile, which becomes an ordinary one.
struct BuiltIn {
  StringLiteral name;
  /// The name under which the other side of an interface knows it.
  StringLiteral newName;
  std::optional<Stage> stage;
  StringLiteral declaration;
};

constexpr BuiltIn kBuiltIns[] = {
    {"gl_Vertex", "Vertex", Stage::Vertex, "in vec4 {0};"},
    {"gl_Color", "Color", Stage::Vertex, "in vec4 {0};"},
    {"gl_MultiTexCoord0", "MultiTexCoord0", Stage::Vertex, "in vec4 {0};"},
    {"gl_FrontColor", "FrontColor", Stage::Vertex, "out vec4 {0};"},
    {"gl_FrontSecondaryColor", "FrontSecondaryColor", Stage::Vertex, "out vec4 {0};"},
    {"gl_TexCoord", "TexCoord", Stage::Vertex, "out vec4 {0}[8];"},
    {"gl_Color", "FrontColor", Stage::Fragment, "in vec4 {0};"},
    {"gl_SecondaryColor", "FrontSecondaryColor", Stage::Fragment, "in vec4 {0};"},
    {"gl_TexCoord", "TexCoord", Stage::Fragment, "in vec4 {0}[8];"},
    {"gl_FragColor", "FragColor", Stage::Fragment, "layout(location=0) out vec4 {0};"},
    {"gl_FragData", "FragData", Stage::Fragment, "layout(location=0) out vec4 {0}[8];"},
    // No command changes the model-view matrix from the identity.
    {"gl_ModelViewMatrix", "Identity", std::nullopt, "const mat4 {0} = mat4(1);"},
    {"gl_ProjectionMatrix", "Projection", std::nullopt, "uniform mat4 {0};"},
    {"gl_ModelViewProjectionMatrix", "Projection", std::nullopt, "uniform mat4 {0};"},
};

constexpr StringLiteral kMoveDepth = "gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5";
} // namespace

static bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

static std::vector<Token> tokenize(StringRef source) {
  std::vector<Token> tokens;
  while (true) {
    StringRef rest = source.ltrim();
    while (rest.starts_with("//") || rest.starts_with("/*"))
      rest = rest.drop_front(2).split(rest[1] == '/' ? "\n" : "*/").second.ltrim();
    if (rest.empty())
      return tokens;
    size_t length = std::max<size_t>(rest.take_while(isWordCharacter).size(), 1);
    StringRef directive = rest.drop_front().ltrim(" \t").take_while(isWordCharacter);
    if (rest[0] == '#' && (directive == "version" || directive == "extension"))
      length = rest.split('\n').first.size();
    tokens.push_back({source.drop_back(rest.size()), rest.take_front(length).str()});
    source = rest.drop_front(length);
  }
}

/// texture2DProjLod -> textureProjLod, and the like. Null for any other name.
static std::optional<std::string> renameTextureFunction(StringRef name, StringRef prefix) {
  if (!name.consume_front(prefix) ||
      llvm::none_of(std::array{"1D", "2D", "3D", "Cube"},
                    [&](StringRef shape) { return name.consume_front(shape); }))
    return std::nullopt;
  name.consume_front("Array");
  name.consume_back("ARB");
  return "texture" + name.str();
}

/// glslang drops the initialiser of a uniform. `tokens` starts at the keyword.
static Outcome keepInitializer(llvm::MutableArrayRef<Token> tokens,
                               const llvm::StringSet<> &assigned) {
  auto declaration = tokens.drop_front().take_until(
      [](const Token &token) { return llvm::is_contained({";", "{", "uniform"}, token.text); });
  if (llvm::none_of(declaration, [](const Token &token) { return token.text == "="; }))
    return Outcome::pass();
  for (const Token &token : declaration)
    if (assigned.contains(token.text))
      return Outcome::skip("the script sets '" + token.text + "', which has an initialiser");
  tokens[0].text = "";
  return Outcome::pass();
}

Outcome rewriteOpenGlSource(StringRef source, const RewriteOptions &options, std::string &result) {
  std::vector<Token> tokens = tokenize(source);
  bool movesDepth = options.setsPosition && source.contains("gl_Position");
  bool wrapsMain = false;
  // The declarations that the shader needs, by name; empty where it has its own.
  std::map<std::string, std::string> declarations;
  auto useBuiltIn = [&](StringRef name, bool isDeclaration = false) {
    for (const BuiltIn &builtIn : kBuiltIns) {
      if (builtIn.name != name || builtIn.stage.value_or(options.stage) != options.stage)
        continue;
      std::string newName = (kCompatibilityPrefix + builtIn.newName).str();
      declarations.try_emplace(
          newName, isDeclaration ? "" : llvm::formatv(builtIn.declaration.data(), newName).str());
      return newName;
    }
    return name.str();
  };

  for (size_t i = 0; i < tokens.size(); ++i) {
    std::string &text = tokens[i].text;
    StringRef previous = i ? StringRef(tokens[i - 1].text) : "";
    StringRef next = i + 1 < tokens.size() ? StringRef(tokens[i + 1].text) : ";";
    if (text[0] == '#' && text.size() > 1) {
      // Many extensions are part of 4.50, and glslang does not know their names.
      auto [extension, behavior] = StringRef(text).split(':');
      text = behavior.contains("require") ? extension.str() + ": enable"
             : behavior.empty()           ? ""
                                          : text;
    } else if (text == "attribute" || text == "varying") {
      text = text == "varying" && options.stage == Stage::Vertex ? "out" : "in";
    } else if (text == "uniform") {
      TEPUI_TRY(
          keepInitializer(llvm::MutableArrayRef(tokens).drop_front(i), options.assignedUniforms));
    } else if (StringRef(text).starts_with("gl_")) {
      text = useBuiltIn(text, previous == "vec4");
    } else if (next != "(") {
      // Names that later versions, or Vulkan, took for themselves.
      if (llvm::is_contained({"patch", "sample", "sampler", "texture"}, text) &&
          !isWordCharacter(next[0]))
        text.insert(0, kCompatibilityPrefix);
    } else if (text == "ftransform") {
      declarations["ftransform"] =
          llvm::formatv("\n#define ftransform() ({0} * {1})\n", useBuiltIn("gl_ProjectionMatrix"),
                        useBuiltIn("gl_Vertex"));
    } else if (std::optional<std::string> function = renameTextureFunction(text, "shadow")) {
      // The result is a luminance, and only the form with two arguments is provided.
      declarations[text] =
          llvm::formatv("\n#define {0}(s, p) vec4(vec3({1}(s, p)), 1)\n", text, *function);
    } else if (movesDepth && options.stage == Stage::Geometry && text == "EmitVertex") {
      text = (kMoveDepth + ", EmitVertex").str();
    } else if (movesDepth && options.stage != Stage::Geometry && text == "main") {
      text.insert(0, kCompatibilityPrefix);
      wrapsMain = true;
    } else {
      text = renameTextureFunction(text, "texture").value_or(text);
    }
  }

  result = "#version 450\n";
  for (const auto &[name, declaration] : declarations)
    result += declaration;
  result += "\n#line 1\n";
  for (const Token &token : tokens)
    result.append(token.before).append(token.text);
  if (wrapsMain)
    result += llvm::formatv("\nvoid main() {{ {0}main(); {1}; }", kCompatibilityPrefix, kMoveDepth);
  return Outcome::pass();
}

} // namespace tepui::execution
