#pragma once

// A line with the format's name and version, a line of JSON, columns of doubles, and the CRC-32 of
// all that. Numbers are little-endian. docs/runs.md has the contents.

#include <cstdint>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/io/detail/checksum.hpp"
#include "kordis/io/detail/nesting.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

inline constexpr std::string_view checkpoint_format = "kordis-checkpoint ";
inline constexpr int checkpoint_version = 2;

/// The CRC-32 at the end of a checkpoint, which tells it from others.
inline std::optional<std::uint32_t> stored_checksum(Path const& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return std::nullopt;
  File const file(std::fopen(path.c_str(), "rb"));
  std::uint32_t sum = 0;
  if (!file || std::fseek(file.get(), -long{sizeof sum}, SEEK_END) != 0 ||
      std::fread(&sum, sizeof sum, 1, file.get()) != 1)
    return std::nullopt;
  return sum;
}

inline void require_little_endian(Path const& path) {
  if (host_is_big_endian())
    throw InputError(path.string() + ": checkpoints need a little-endian machine");
}

class CheckpointWriter {
 public:
  CheckpointWriter(Path const& path, nlohmann::ordered_json const& header) : out_(path) {
    require_little_endian(path);
    put(text(checkpoint_format, checkpoint_version, "\n",
             header.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace), "\n"));
  }

  void write(std::vector<double> const& values) {
    put({reinterpret_cast<char const*>(values.data()), values.size() * sizeof(double)});
  }

  void commit() {
    std::uint32_t const crc = sum_.value();
    put({reinterpret_cast<char const*>(&crc), sizeof crc});
    out_.commit();
  }

 private:
  void put(std::string_view bytes) {
    sum_.add(bytes.data(), bytes.size());
    out_ << bytes;
  }

  OutputFile out_;
  Checksum sum_;
};

/// Checks the whole file before it gives anything out.
class CheckpointReader {
 public:
  explicit CheckpointReader(Path const& path) : path_(path) {
    require_little_endian(path);
    std::error_code not_regular;
    // Asked first, as opening a pipe would wait for its other end.
    if (std::filesystem::is_other(path, not_regular)) fail("not a regular file");
    file_.reset(std::fopen(path.c_str(), "rb"));
    if (!file_) fail("cannot open: " + last_error());
    left_ = std::filesystem::file_size(path, not_regular);
    if (not_regular) fail("not a regular file");
    std::uintmax_t const size = left_;
    std::string const title = line(40);
    if (title.rfind(checkpoint_format, 0) != 0) fail("not a checkpoint, or a damaged one");
    if (title != text(checkpoint_format, 1) &&
        title != text(checkpoint_format, checkpoint_version)) {
      fail("its version is " + excerpt(title.substr(checkpoint_format.size())) +
           "; it is damaged, or from a newer Kordis");
    }
    rewind(size);
    verify();
    rewind(size - sizeof(std::uint32_t));
    line(40);
    std::string const header = line(left_);
    if (first_too_deep(header) != std::string::npos) fail("its header " + too_deep());
    header_ = nlohmann::ordered_json::parse(header, nullptr, false);
    if (!header_.is_object()) fail("the checkpoint is damaged: its header is not JSON");
  }

  nlohmann::ordered_json const& header() const { return header_; }
  std::uintmax_t values_left() const { return left_ / sizeof(double); }

  std::vector<double> read(std::size_t count) {
    if (count > values_left()) fail("the checkpoint is damaged: it ends early");
    std::vector<double> values(count);
    take(values.data(), count * sizeof(double));
    return values;
  }

  [[noreturn]] void fail(std::string const& problem) const {
    throw InputError(path_.string() + ": " + problem);
  }

 private:
  void rewind(std::uintmax_t size) {
    std::rewind(file_.get());
    left_ = size;
  }

  void take(void* bytes, std::size_t count) {
    if (count > 0 && std::fread(bytes, 1, count, file_.get()) != count)
      fail("cannot read: " + last_error());
    left_ -= count;
  }

  std::string line(std::uintmax_t longest) {
    std::string words;
    for (char c = 0; left_ > 0 && words.size() < longest; words += c) {
      take(&c, 1);
      if (c == '\n') break;
    }
    return words;
  }

  void verify() {
    Checksum sum;
    std::uint32_t stored = 0;
    for (std::vector<char> piece; left_ > sizeof stored;) {
      piece.resize(std::min<std::uintmax_t>(left_ - sizeof stored, 1U << 20U));
      take(piece.data(), piece.size());
      sum.add(piece.data(), piece.size());
    }
    take(&stored, sizeof stored);
    if (stored != sum.value())
      fail("the checkpoint is damaged or cut short: its checksum is wrong. Use an earlier one");
  }

  Path path_;
  File file_;
  std::uintmax_t left_ = 0;
  nlohmann::ordered_json header_;
};

}  // namespace kordis::detail
