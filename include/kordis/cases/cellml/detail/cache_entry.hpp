#pragma once

#include <sys/file.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <utility>

#include "kordis/cases/cellml/detail/process.hpp"

namespace kordis::detail {

/// A folder in which files are made, and from which they move to its parent once they are whole.
class DraftFolder {
 public:
  explicit DraftFolder(Path const& parent) {
    std::string name = (parent / "draft-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) fail(parent);
    path_ = name;
  }
  DraftFolder(DraftFolder const&) = delete;
  DraftFolder& operator=(DraftFolder const&) = delete;
  ~DraftFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  Path const& path() const { return path_; }

  Path write(std::string const& name, std::string const& content) const {
    if (!(std::ofstream(path_ / name, std::ios::binary) << content << std::flush))
      fail(path_ / name);
    return path_ / name;
  }

  void publish(std::string const& name) const {
    File const file(std::fopen((path_ / name).c_str(), "rb"));
    if (!file || (fsync(fileno(file.get())) != 0 && errno != EINVAL) ||
        std::rename((path_ / name).c_str(), (path_.parent_path() / name).c_str()) != 0) {
      fail(path_ / name);
    }
  }

 private:
  [[noreturn]] static void fail(Path const& path) {
    throw RunError(text(path.string(), ": cannot write: ", last_error()));
  }

  Path path_;
};

/// A folder of files that never change, each made by the first process that needs it.
class CacheEntry {
 public:
  explicit CacheEntry(Path folder) : folder_(std::move(folder)) {}

  Path const& folder() const { return folder_; }

  /// The file `name`. If it is absent, `make` writes it to a draft folder, unless another process
  /// is doing so: this one then calls `waiting`, and shares that one's result or its failure.
  Path file(std::string const& name, std::function<void(DraftFolder const&)> const& make,
            std::function<void(int)> const& waiting) const {
    Path wanted = folder_ / name;
    if (file_exists(wanted)) return wanted;
    File const lock = open_lock();
    // On a file system without locks each process makes its own copy, which is slower but safe.
    auto const take_turn = [&] {
      return flock(fileno(lock.get()), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    };
    bool const must_wait = !take_turn();
    if (must_wait) {
      waiting(0);
      wait_until(take_turn, waiting);
    }
    if (file_exists(wanted)) return wanted;

    std::string const refused = name + ".refused";
    std::string const failed = name + ".failed";
    if (must_wait && file_exists(folder_ / refused))
      throw InputError(content_if_any(folder_ / refused));
    if (must_wait && file_exists(folder_ / failed))
      throw RunError(content_if_any(folder_ / failed));
    std::error_code absent;
    for (auto const& note : {refused, failed}) std::filesystem::remove(folder_ / note, absent);

    DraftFolder const draft(folder_);
    try {
      make(draft);
    } catch (Error const& error) {
      auto const& note = dynamic_cast<InputError const*>(&error) != nullptr ? refused : failed;
      draft.write(note, error.what());
      draft.publish(note);
      throw;
    }
    draft.publish(name);
    return wanted;
  }

 private:
  File open_lock() const {
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    File lock(error ? nullptr : std::fopen((folder_ / "lock").c_str(), "ae"));
    if (lock) return lock;
    throw InputError(text("cannot write to the cache of compiled models, ", folder_.string(), ": ",
                          error ? error.message() : last_error(),
                          ". Set KORDIS_CACHE_DIR to another folder"));
  }

  Path folder_;
};

}  // namespace kordis::detail
