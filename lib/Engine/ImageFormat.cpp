// An image as bytes: a checksum, and then each field in order, with its length first. The format
// has no version, because only the build that wrote an image has its platform.

#include "Image.h"
#include "tgraph/Conversion/Passes.h"

#include "llvm/Support/xxhash.h"

using namespace tgraph;

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

/// Reads or writes the fields of a record.
template <typename Archive, typename Record>
static void transferFields(Archive &archive, Record &record) {
  auto each = [&](auto &...fields) { (archive.transfer(fields), ...); };
  using Bare = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Bare, Image>)
    each(record.key, record.hasData, record.objects, record.globals, record.functions,
         record.imports, record.foreignIds, record.phases, record.limitPlaces);
  else if constexpr (std::is_same_v<Bare, Image::Global>)
    each(record.name, record.kind, record.bytes, record.positions, record.largestIndex);
  else if constexpr (std::is_same_v<Bare, PhaseReport>)
    each(record.name, record.ops, record.rewrites, record.limits);
  else if constexpr (std::is_same_v<Bare, LimitReport>)
    each(record.message);
  else
    each(record.first, record.second);
}

namespace {
struct Writer {
  template <typename T>
  void transfer(const T &value) {
    if constexpr (Plain<T>) {
      bytes.append(reinterpret_cast<const char *>(&value), sizeof(T));
    } else if constexpr (std::is_same_v<T, std::string>) {
      transfer(value.size());
      bytes += value;
    } else if constexpr (std::ranges::range<T>) {
      transfer(value.size());
      for (const auto &item : value)
        transfer(item);
    } else {
      transferFields(*this, value);
    }
  }

  std::string bytes;
};

struct Reader {
  StringRef take(size_t count) {
    isWhole &= count <= rest.size();
    return std::exchange(rest, rest.substr(count)).take_front(count);
  }

  template <typename T>
  T read() {
    T value{};
    transfer(value);
    return value;
  }

  template <typename T>
  void transfer(T &value) {
    if constexpr (Plain<T>) {
      llvm::copy(take(sizeof(T)), reinterpret_cast<char *>(&value));
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(read<size_t>());
    } else if constexpr (std::is_same_v<T, decltype(PhaseReport::rewrites)>) {
      auto items = read<std::vector<std::pair<std::string, size_t>>>();
      value = {items.begin(), items.end()};
    } else if constexpr (std::ranges::range<T>) {
      for (auto count = read<size_t>(); count > 0 && isWhole; --count)
        transfer(value.emplace_back());
    } else {
      transferFields(*this, value);
    }
  }

  StringRef rest;
  bool isWhole = true;
};
} // namespace

std::string Image::encode() const {
  Writer writer{std::string(sizeof(uint64_t), '\0')};
  writer.transfer(platform);
  writer.transfer(*this);
  uint64_t checksum = llvm::xxh3_64bits(StringRef(writer.bytes).drop_front(sizeof(uint64_t)));
  std::memcpy(writer.bytes.data(), &checksum, sizeof(checksum));
  return std::move(writer.bytes);
}

static bool suits(const Image::Global &global, const Fingerprint &source) {
  using enum Image::Global::Kind;
  if (global.kind == Places)
    return llvm::all_of(global.positions, [&](int64_t k) { return k < std::ssize(source.places); });
  if (global.kind != Resource)
    return true;
  if (global.positions.size() != 1 ||
      static_cast<size_t>(global.positions[0]) >= source.resources.size())
    return false;
  return global.largestIndex < 0 ||
         findLargestIndex(source.resources[global.positions[0]]->getData()) == global.largestIndex;
}

/// The program may have moved since the image was made.
static void placeLimits(Image &image, const Fingerprint &source) {
  ArrayRef<int64_t> positions = image.limitPlaces;
  for (PhaseReport &phase : image.phases)
    for (LimitReport &limit : phase.limits)
      if (size_t position = positions.empty() ? -1 : positions.consume_front();
          position < source.places.size())
        limit.place = source.places[position];
}

static std::optional<Image> readImage(StringRef bytes, StringRef platform) {
  Reader reader{bytes};
  auto checksum = reader.read<uint64_t>();
  if (checksum != llvm::xxh3_64bits(reader.rest) || reader.read<std::string>() != platform)
    return std::nullopt;
  auto image = reader.read<Image>();
  image.platform = platform;
  return reader.isWhole ? std::optional(std::move(image)) : std::nullopt;
}

std::optional<Image> Image::decodeAlone(StringRef bytes, StringRef platform) {
  std::optional<Image> image = readImage(bytes, platform);
  if (!image || !image->hasData)
    return std::nullopt;
  for (Global &global : image->globals)
    global.kind = global.kind == Global::Kind::Once ? global.kind : Global::Kind::Bytes;
  return image;
}

std::optional<Image> Image::decode(StringRef bytes, const Fingerprint &source) {
  std::optional<Image> image = readImage(bytes, source.platform);
  if (!image || image->key != source.key ||
      !llvm::all_of(image->globals, [&](const Global &g) { return suits(g, source); }))
    return std::nullopt;
  image->hasData = false;
  for (Global &global : image->globals)
    if (global.kind != Global::Kind::Bytes)
      global.bytes = std::string();
  placeLimits(*image, source);
  return image;
}
