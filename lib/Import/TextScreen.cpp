// One pass over the characters. It knows just enough of MLIR's syntax to bound what the parser will
// build: brackets, strings, comments, and aliases, which count as the text that they stand for.

#include "TextScreen.h"

#include "tgraph/Dialect/Limits.h"
#include "tgraph/Dialect/TGraphOps.h"

#include "llvm/ADT/StringExtras.h"

using namespace tgraph;

/// An op in generic form has two brackets around each region.
static constexpr size_t kMaxBrackets = 2 * kMaxNesting + 100;
/// How many times longer than the file one alias may be when it is written out.
static constexpr size_t kMaxAliasGrowth = 100;

static bool isNameCharacter(char c) { return llvm::isAlnum(c) || StringRef("_$.-").contains(c); }

namespace {
class TextScreen {
public:
  TextScreen(llvm::MemoryBufferRef source, MLIRContext &context)
      : source(source), rest(source.getBuffer()), context(context) {}

  LogicalResult run();

private:
  struct Expansion {
    size_t depth = 0;
    size_t length = 0;
  };

  InFlightDiagnostic complain() const;
  LogicalResult reach(size_t level);
  LogicalResult readAlias(StringRef name);
  LogicalResult readWord(StringRef word);
  void skipString();
  void close(char opener);

  llvm::MemoryBufferRef source;
  StringRef rest;
  MLIRContext &context;
  /// The brackets that are open. A '+' is an operator of an affine expression, which nests too.
  std::string open;
  /// How many were open when the current affine expression began, if there is one.
  size_t affineLevel = SIZE_MAX;
  llvm::StringMap<Expansion> aliases;
  /// The alias that was defined last, until an op begins.
  Expansion *defined = nullptr;
};
} // namespace

InFlightDiagnostic TextScreen::complain() const {
  StringRef before = source.getBuffer().drop_back(rest.size());
  return emitError(FileLineColLoc::get(&context, source.getBufferIdentifier(),
                                       before.count('\n') + 1,
                                       before.size() - (before.rfind('\n') + 1)));
}

LogicalResult TextScreen::reach(size_t level) {
  if (defined)
    defined->depth = std::max(defined->depth, level);
  if (level <= kMaxBrackets)
    return success();
  return complain() << "the text is nested more than " << kMaxBrackets << " deep; loops and "
                    << "branches may be nested " << kMaxNesting << " deep";
}

LogicalResult TextScreen::readAlias(StringRef name) {
  // For `%x#9`, the parser makes room for ten results before it looks for them.
  uint64_t result = 0;
  if (StringRef digits = name.drop_front();
      !digits.consumeInteger(10, result) && result > source.getBufferSize())
    return complain() << "no op has a result #" << result;
  if (open.empty() && rest.ltrim().starts_with("=")) {
    defined = &aliases[name];
    return success();
  }
  Expansion used = aliases.lookup(name);
  if (defined)
    defined->length += used.length + 1;
  if (defined && defined->length > kMaxAliasGrowth * source.getBufferSize())
    return complain() << "this alias is too long when it is written out";
  return reach(open.size() + used.depth);
}

LogicalResult TextScreen::readWord(StringRef word) {
  if (open.empty() && (word == "module" || word == "func.func"))
    defined = nullptr;
  if (word == "affine_map" || word == "affine_set")
    affineLevel = std::min(affineLevel, open.size());
  // A newer file might not parse, so the verifier would be too late to say why.
  uint64_t version = 0;
  if (StringRef value = rest.ltrim("= \t\r\n");
      word == TGraphDialect::kVersionAttr && !value.consumeInteger(10, version))
    return TGraphDialect::checkVersion(version, [&] { return complain(); });
  return success();
}

void TextScreen::skipString() {
  size_t end = 0;
  while (end < rest.size() && rest[end] != '"' && rest[end] != '\n')
    end += rest[end] == '\\' ? 2 : 1;
  rest = rest.substr(end + 1);
}

void TextScreen::close(char opener) {
  size_t match = open.find_last_not_of('+');
  if (match == std::string::npos || open[match] != opener)
    return;
  // The operators stay until the whole expression ends, because it is a tree of all of them.
  if (affineLevel < match)
    open.erase(match, 1);
  else
    open.resize(match);
  if (open.size() <= affineLevel)
    affineLevel = SIZE_MAX;
}

LogicalResult TextScreen::run() {
  constexpr StringRef kOpeners = "([{<";
  constexpr StringRef kClosers = ")]}>";
  constexpr std::array<StringRef, 6> kOperators = {"+", "-", "*", "mod", "floordiv", "ceildiv"};
  while (!rest.empty()) {
    if (rest.consume_front("->") ||
        (affineLevel != SIZE_MAX && (rest.consume_front(">=") || rest.consume_front("<="))))
      continue;
    if (rest.starts_with("//")) {
      rest = rest.substr(rest.find_first_of("\r\n"));
      continue;
    }
    char c = rest.front();
    bool isAffine = affineLevel != SIZE_MAX;
    bool isAlias = c == '#' || c == '!';
    StringRef token = rest.take_front(1);
    if (isAlias || llvm::isAlpha(c))
      token = rest.take_front(1 + rest.drop_front()
                                      .take_while([&](char next) {
                                        return isNameCharacter(next) && (isAlias || next != '-');
                                      })
                                      .size());
    rest = rest.drop_front(token.size());

    bool isOperator = isAffine && llvm::is_contained(kOperators, token);
    LogicalResult status = success();
    if (isOperator || kOpeners.contains(c)) {
      open.push_back(isOperator ? '+' : c);
      status = reach(open.size());
    } else if (kClosers.contains(c)) {
      close(kOpeners[kClosers.find(c)]);
    } else if (c == '"') {
      skipString();
    } else if (llvm::isAlpha(c) || isAlias) {
      status = isAlias ? readAlias(token) : readWord(token);
    }
    if (failed(status))
      return failure();
  }
  return success();
}

LogicalResult tgraph::screenText(llvm::MemoryBufferRef source, MLIRContext &context) {
  return TextScreen(source, context).run();
}
