// An entry is a file in one of 16 shards, each with its own share of the size, so that a write has
// few files to look through. Every step goes through the descriptor of a folder that has been
// checked, so nobody can swap the folder in between.

#include "tgraph/Engine/Cache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dirent.h>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

using namespace tgraph;
using llvm::StringRef;

static constexpr uint64_t kShards = 16;
static constexpr size_t kMaxFilesPerShard = 256;

namespace {
/// A file or a folder that is open only if this user alone can write to it.
class PrivateFile {
public:
  PrivateFile(int parent, const std::string &name, int flags)
      : descriptor(
            openat(parent, name.c_str(), flags | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR)) {
    bool isPrivate = descriptor >= 0 && fstat(descriptor, &status) == 0 &&
                     status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    if (descriptor >= 0 && !isPrivate)
      close(std::exchange(descriptor, -1));
  }
  PrivateFile(const PrivateFile &) = delete;
  PrivateFile &operator=(const PrivateFile &) = delete;
  ~PrivateFile() {
    if (descriptor >= 0)
      close(descriptor);
  }

  explicit operator bool() const { return descriptor >= 0; }

  int descriptor;
  struct stat status{};
};
} // namespace

static PrivateFile openFolder(int parent, const std::string &name, bool create) {
  if (create)
    mkdirat(parent, name.c_str(), S_IRWXU);
  return {parent, name, O_RDONLY | O_DIRECTORY};
}

static PrivateFile openShard(const std::string &folder, StringRef key, bool create) {
  return openFolder(openFolder(AT_FDCWD, folder, create).descriptor, key.take_front().str(),
                    create);
}

/// Calls `read` or `write` until all is done.
template <typename Byte, typename Transfer>
static bool transferAll(Transfer transfer, int descriptor, Byte *data, size_t size) {
  while (size > 0) {
    ssize_t done = transfer(descriptor, data, size);
    if (done < 0 && errno == EINTR)
      continue;
    if (done <= 0)
      return false;
    data += done;
    size -= done;
  }
  return true;
}

/// Nothing else is ever removed, wherever the folder's path may lead.
static bool isEntry(StringRef name) {
  return name.take_while(llvm::isHexDigit).size() == Cache::kKeyDigits;
}

/// Removes the oldest entries, and with them in time what a killed writer left.
static void makeRoom(int shard, uint64_t keptBytes) {
  std::unique_ptr<DIR, int (*)(DIR *)> listing(fdopendir(fcntl(shard, F_DUPFD_CLOEXEC, 0)),
                                               closedir);
  if (!listing)
    return;
  std::vector<std::tuple<time_t, long, uint64_t, std::string>> files;
  while (dirent *entry = readdir(listing.get()))
    if (struct stat status{};
        isEntry(entry->d_name) && fstatat(shard, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
      files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                         entry->d_name);
  llvm::sort(files, std::greater());
  uint64_t total = 0;
  for (auto [newer, file] : llvm::enumerate(files)) {
    const auto &[seconds, nanoseconds, size, name] = file;
    total += size;
    if (total > keptBytes || newer + 1 >= kMaxFilesPerShard)
      unlinkat(shard, name.c_str(), 0);
  }
}

std::optional<std::string> Cache::read(StringRef key) const {
  PrivateFile file(openShard(folder, key, /*create=*/false).descriptor, key.str(),
                   O_RDONLY | O_NOFOLLOW);
  if (!file || std::cmp_greater(file.status.st_size, maxBytes / kShards))
    return std::nullopt;
  std::string bytes(file.status.st_size, '\0');
  if (!transferAll(::read, file.descriptor, bytes.data(), bytes.size()))
    return std::nullopt;
  futimens(file.descriptor, nullptr);
  return bytes;
}

void Cache::write(StringRef key, StringRef bytes) const {
  if (bytes.size() > maxBytes / kShards)
    return;
  // If this fails, so does the next step.
  std::ignore = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(folder));
  PrivateFile shard = openShard(folder, key, /*create=*/true);
  if (!shard)
    return;
  makeRoom(shard.descriptor, maxBytes / kShards - bytes.size());
  // No fsync: after a power cut, an entry's checksum shows that it is incomplete.
  std::string draft = key.str() + "." + llvm::utohexstr(std::random_device()());
  PrivateFile file(shard.descriptor, draft, O_WRONLY | O_CREAT | O_EXCL);
  if (!file || !transferAll(::write, file.descriptor, bytes.data(), bytes.size()) ||
      renameat(shard.descriptor, draft.c_str(), shard.descriptor, key.str().c_str()) != 0)
    unlinkat(shard.descriptor, draft.c_str(), 0);
}
