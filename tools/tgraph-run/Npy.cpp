// NumPy's .npy format: a magic string, a version, a Python dictionary, and the elements.

#include "Array.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace tgraph;

/// The text after a key of the header.
static StringRef getField(StringRef header, StringRef key) {
  return header.split(("'" + key + "':").str()).second.ltrim();
}

static std::string getDescriptor(Type element) {
  const char *kind = isSigned(element) ? "i" : "u";
  if (isBool(element) || isa<FloatType>(element))
    kind = isBool(element) ? "b" : "f";
  return kind + std::to_string(getByteWidth(element));
}

static std::optional<SmallVector<int64_t>> parseShape(StringRef field) {
  if (!field.consume_front("(") || !field.contains(')'))
    return std::nullopt;
  SmallVector<int64_t> shape;
  for (StringRef part : llvm::split(field.split(')').first, ','))
    if (!part.trim().empty() &&
        (part.trim().getAsInteger(10, shape.emplace_back()) || shape.back() < 0))
      return std::nullopt;
  return shape;
}

static std::vector<char> toCOrder(StringRef data, ArrayRef<int64_t> shape, int64_t width) {
  std::vector<char> bytes(data.size());
  for (int64_t source = 0; source < std::ssize(data) / width; ++source) {
    int64_t rest = source;
    int64_t target = 0;
    for (int64_t extent : shape)
      target = target * extent + std::exchange(rest, rest / extent) % extent;
    llvm::copy(data.substr(source * width, width), &bytes[target * width]);
  }
  return bytes;
}

llvm::Expected<Array> tgraph::readNpy(StringRef path, Type type) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::createStringError("'" + path + "' cannot be read: " + file.getError().message());
  return parseNpy(**file, type);
}

llvm::Expected<Array> tgraph::parseNpy(llvm::MemoryBufferRef file, Type type) {
  auto fail = [&](const Twine &problem) {
    return llvm::createStringError("'" + file.getBufferIdentifier() + "' " + problem);
  };
  StringRef data = file.getBuffer();
  if (data.empty())
    return fail("is empty");
  if (!data.consume_front("\x93NUMPY") || data.size() < 6)
    return fail("is not a .npy file");
  if (data[0] < 1 || data[0] > 3)
    return fail("has version " + Twine(static_cast<int>(data[0])) +
                " of the .npy format, not 1, 2 or 3");

  size_t lengthBytes = data[0] == 1 ? 2 : 4;
  uint32_t headerLength = 0;
  std::memcpy(&headerLength, data.data() + 2, lengthBytes);
  StringRef header = data.substr(2 + lengthBytes, headerLength);
  data = data.substr(2 + lengthBytes + headerLength);
  std::optional<SmallVector<int64_t>> shape = parseShape(getField(header, "shape"));
  StringRef descriptor = getField(header, "descr").substr(1).split('\'').first;
  if (!shape || descriptor.empty())
    return fail("has a damaged header");

  Type element = getElementType(type);
  int64_t width = getByteWidth(element);
  if (descriptor.drop_front() != getDescriptor(element))
    return fail("holds '" + descriptor.drop_front() + "', not '" + getDescriptor(element) + "'");
  if (shape->size() != getRank(type))
    return fail("has " + Twine(shape->size()) + " axes");
  if (llvm::checkedMul(getStaticSize(*shape).value_or(-1), width) != std::ssize(data))
    return fail("has " + Twine(data.size()) + " bytes of data, which does not match its shape");

  Array array{*shape, {data.begin(), data.end()}};
  if (getField(header, "fortran_order").starts_with("True"))
    array.bytes = toCOrder(data, *shape, width);
  if (descriptor[0] == '>')
    for (auto first = array.bytes.begin(); first != array.bytes.end(); first += width)
      std::reverse(first, first + width);
  return array;
}
