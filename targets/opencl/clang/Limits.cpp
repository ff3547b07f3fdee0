// Holds clang to the limits. It has none of its own on how far a source expands or how deep it
// recurses, so this sees each token and each macro.

#include "tepui/dialects/Limits.h"
#include "tepui/targets/opencl/clang/Steps.h"

#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/ProgramStack.h"

using namespace llvm;

namespace tepui::opencl {
namespace {

class Guard : public clang::PPCallbacks {
public:
  explicit Guard(clang::CompilerInstance &compiler)
      : preprocessor(compiler.getPreprocessor()), types(compiler.getASTContext().getTypes()) {}

  void see(const clang::Token &token) {
    // `##` and `#` can double the length of one token.
    constexpr unsigned kBytesPerToken = 8;
    preprocessed += 1 + (token.isAnnotation() ? 0 : token.getLength() / kBytesPerToken);
    require(limits::kPreprocessing, preprocessed, token);
    require(limits::kParserStack, divideCeil(start - std::min(start, getStackPointer()), 1 << 20),
            token);
    if (parsed != preprocessor.getTokenCount())
      seeParsed(token);
  }

  void FileChanged(clang::SourceLocation, FileChangeReason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override {
    constexpr unsigned kTokensPerFile = 64;
    preprocessed += kTokensPerFile;
  }

  /// clang puts all the arguments into a macro's body before it gives the first token.
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition,
                    clang::SourceRange, const clang::MacroArgs *given) override {
    if (!given)
      return;
    auto *args = const_cast<clang::MacroArgs *>(given);
    const clang::MacroInfo &macro = *definition.getMacroInfo();
    ArrayRef<clang::Token> body = macro.tokens();
    uint64_t size = 0;
    for (size_t i = 0; i < body.size(); ++i) {
      const clang::IdentifierInfo *word = body[i].getIdentifierInfo();
      int number = word ? macro.getParameterNum(word) : -1;
      if (number < 0)
        continue;
      // clang keeps the expanded form, so to ask for it where clang will changes nothing.
      const clang::Token *first = args->getUnexpArgument(number);
      bool isSpelled = (i && body[i - 1].isOneOf(clang::tok::hash, clang::tok::hashhash)) ||
                       (i + 1 < body.size() && body[i + 1].is(clang::tok::hashhash));
      if (!isSpelled && args->ArgNeedsPreexpansion(first, preprocessor))
        first = args->getPreExpArgument(number, preprocessor).data();
      require(limits::kTokens, size += clang::MacroArgs::getArgLength(first), name);
    }
  }

private:
  struct Bracket {
    size_t length;
    /// In an initializer, a comma ends an expression.
    bool isList;
  };

  void require(const Limit &limit, uint64_t count, const clang::Token &token) const {
    if (LLVM_UNLIKELY(count > limit.value))
      refuse(limit, token.getLocation());
  }

  [[noreturn]] void refuse(const Limit &limit, clang::SourceLocation place) const {
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    report_fatal_error(Twine(sources.getExpansionLoc(place).printToString(sources)) +
                       ": error: " + limit.explain("the source"));
  }

  /// The parser reads `a + b + c` in a loop, but what it makes is as deep as the sum is long. In
  /// the same way, each type or function may be one level on top of the one before.
  void seeParsed(const clang::Token &token) {
    using namespace clang::tok;
    parsed = preprocessor.getTokenCount();
    ++length;
    functions += token.is(l_brace) && previous == r_paren && open.size() == 1;
    if (token.isOneOf(l_paren, l_square, l_brace))
      open.push_back(
          {length, token.is(l_brace) && (previous == clang::tok::equal || open.back().isList)});
    else if (token.isOneOf(r_paren, r_square, r_brace) && open.size() > 1)
      length = open.pop_back_val().length;
    if (token.isOneOf(semi, r_brace) || (token.is(comma) && open.back().isList))
      length = open.back().length;
    previous = token.getKind();
    require(limits::kTokens, parsed, token);
    require(limits::kExpression, length, token);
    require(limits::kDefinitions, types.size() + functions, token);
  }

  clang::Preprocessor &preprocessor;
  const SmallVectorImpl<clang::Type *> &types;
  uintptr_t start = getStackPointer();
  uint64_t preprocessed = 0, parsed = 0, functions = 0;
  /// The tokens of the expressions that have not ended.
  size_t length = 0;
  SmallVector<Bracket> open = {Bracket{0, false}};
  clang::tok::TokenKind previous = clang::tok::unknown;
};

} // namespace

void enforceLimits(clang::CompilerInstance &compiler) {
  clang::Preprocessor &preprocessor = compiler.getPreprocessor();
  auto guard = std::make_unique<Guard>(compiler);
  // Also the tokens of directives, and of the arguments of macros.
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&own = *guard](const clang::Token &token) { own.see(token); });
  preprocessor.addPPCallbacks(std::move(guard));
}

} // namespace tepui::opencl
