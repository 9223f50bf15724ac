#include "Array.h"

#include <charconv>
#include <cmath>

using namespace tgraph;

/// Calls `action` with a zero of the C++ type that stores `element`.
template <typename Action>
static auto withStoredType(Type element, Action action) {
  if (isa<FloatType>(element))
    return element.isF32() ? action(float{}) : action(double{});
  bool hasSign = isSigned(element);
  switch (getByteWidth(element)) {
  case 1:
    return hasSign ? action(int8_t{}) : action(uint8_t{});
  case 2:
    return hasSign ? action(int16_t{}) : action(uint16_t{});
  case 4:
    return hasSign ? action(int32_t{}) : action(uint32_t{});
  default:
    return hasSign ? action(int64_t{}) : action(uint64_t{});
  }
}

namespace {
struct LiteralParser {
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool parseElement() {
    if (isBool(element)) {
      bool isTrue = consume("true");
      array.bytes.push_back(isTrue ? 1 : 0);
      return isTrue || consume("false");
    }
    rest = rest.ltrim();
    return withStoredType(element, [&](auto number) {
      auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
      rest = rest.drop_front(end - rest.begin());
      llvm::append_range(array.bytes, std::bit_cast<std::array<char, sizeof(number)>>(number));
      return error == std::errc();
    });
  }

  bool parseAxis(unsigned axis) {
    if (axis == array.shape.size())
      return parseElement();
    if (!consume("["))
      return false;
    int64_t length = 0;
    for (; !consume("]"); ++length)
      if ((length > 0 && !consume(",")) || !parseAxis(axis + 1))
        return false;
    int64_t earlier = std::exchange(array.shape[axis], length);
    return earlier == kDynamic || earlier == length;
  }

  StringRef rest;
  Type element;
  Array array;
};
} // namespace

llvm::Expected<Array> tgraph::parseLiteral(StringRef text, Type type) {
  LiteralParser parser{
      text, getElementType(type), {SmallVector<int64_t>(getRank(type), kDynamic), {}}};
  if (!parser.parseAxis(0) || !parser.rest.trim().empty())
    return llvm::createStringError("'" + text + "' is not a literal of this type");
  // An empty list does not show the axes inside it.
  for (auto [extent, declared] : llvm::zip(parser.array.shape, getShape(type)))
    if (extent == kDynamic)
      extent = std::max<int64_t>(declared, 0);
  return parser.array;
}

static void printElement(raw_ostream &stream, Type element, const char *bytes, unsigned digits) {
  if (isBool(element)) {
    stream << (*bytes ? "true" : "false");
    return;
  }
  stream << withStoredType(element, [&](auto number) {
    std::memcpy(&number, bytes, sizeof(number));
    if constexpr (std::is_floating_point_v<decltype(number)>) {
      std::array<char, 64> text{};
      char *end = digits ? std::to_chars(text.begin(), text.end(), number,
                                         std::chars_format::general, std::min(digits, 40U))
                               .ptr
                         : std::to_chars(text.begin(), text.end(), number).ptr;
      return std::isnan(number) ? std::string("nan") : std::string(text.data(), end);
    } else {
      return std::to_string(number);
    }
  });
}

void tgraph::printArray(raw_ostream &stream, Type element, ArrayRef<int64_t> shape,
                        const char *bytes, unsigned digits) {
  if (shape.empty()) {
    printElement(stream, element, bytes, digits);
    return;
  }
  int64_t stride = getByteWidth(element) * getStaticSize(shape.drop_front()).value_or(0);
  stream << '[';
  llvm::interleaveComma(llvm::seq(shape[0]), stream, [&](int64_t row) {
    printArray(stream, element, shape.drop_front(), bytes + row * stride, digits);
  });
  stream << ']';
}
