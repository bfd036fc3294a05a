#pragma once

#include <functional>

#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

/// Is told of each finished file of this thread, just before it takes its real name.
using CommitWatcher = std::function<void(Path const& temporary, Path const& target)>;
inline thread_local CommitWatcher const* commit_watcher = nullptr;

}  // namespace kordis::detail
