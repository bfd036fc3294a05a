#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

/// Reads a file from front to back. From some point on it may be gzip data, of which no more is
/// inflated than is asked for.
class ByteReader {
 public:
  /// Messages also name the `header` that led here, if that is another file.
  explicit ByteReader(Path path, Path const& header = {})
      : path_(std::move(path)),
        name_((header.empty() ? "" : header.string() + ": ") + path_.string()) {
    std::error_code error;
    left_ = std::filesystem::file_size(path_, error);
    if (error) fail("cannot open: ", error.message());
    file_.reset(std::fopen(path_.c_str(), "rb"));
    if (!file_) fail("cannot open: ", last_error());
  }
  ByteReader(ByteReader const&) = delete;
  ByteReader& operator=(ByteReader const&) = delete;
  ~ByteReader() {
    if (inflating_) inflateEnd(&stream_);
  }

  Path const& path() const { return path_; }
  std::string const& name() const { return name_; }

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... parts) const {
    throw InputError(text(name_, ": ", parts...));
  }

  /// The next stored bytes, which stay unread.
  std::string peek(std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(std::fread(bytes.data(), 1, count, file_.get()));
    if (std::fseek(file_.get(), -static_cast<long>(bytes.size()), SEEK_CUR) != 0) cannot_read();
    return bytes;
  }

  bool at_gzip() { return peek(2) == "\x1F\x8B"; }

  void start_inflating() {
    constexpr int gzip_or_zlib = MAX_WBITS + 32;
    if (inflateInit2(&stream_, gzip_or_zlib) != Z_OK) throw std::bad_alloc();
    inflating_ = true;
    input_.resize(std::size_t{1} << 16U);
  }

  /// No more than this can follow; for plain data, just this.
  std::uint64_t most_left() const {
    constexpr std::uint64_t best_ratio = 1032;
    return inflating_ ? best_ratio * (left_ + stream_.avail_in + 16) : left_;
  }

  bool is_plain() const { return !inflating_; }

  /// Moves in plain data to where so many bytes are left.
  void go_to(std::uint64_t left) {
    if (std::fseek(file_.get(), -static_cast<long>(left), SEEK_END) != 0) cannot_read();
    left_ = left;
  }

  /// Returns fewer than `count`, which is under 2^32, only at the end.
  std::size_t read(char* to, std::size_t count) {
    if (!inflating_) return read_stored(to, count);
    stream_.next_out = reinterpret_cast<Bytef*>(to);
    stream_.avail_out = static_cast<uInt>(count);
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(read_stored(input_.data(), input_.size()));
      }
      // Parallel compressors write several members, one after another.
      if (member_ended_ && (stream_.avail_in == 0 || *stream_.next_in != 0x1F)) break;
      if (member_ended_) inflateReset(&stream_);
      int const status = inflate(&stream_, Z_NO_FLUSH);
      member_ended_ = status == Z_STREAM_END;
      if (status == Z_BUF_ERROR) break;
      if (status != Z_OK && !member_ended_) {
        fail("the compressed data is damaged: ",
             stream_.msg != nullptr ? stream_.msg : "no cause given");
      }
    }
    return count - stream_.avail_out;
  }

  void skip(std::uint64_t count) {
    std::string passed(std::min<std::uint64_t>(count, 1U << 16U), '\0');
    for (std::uint64_t left = count; left > 0; left -= passed.size()) {
      passed.resize(std::min<std::uint64_t>(left, passed.size()));
      if (left > most_left() || read(passed.data(), passed.size()) < passed.size()) {
        fail("the file ends within the ", count,
             " bytes before its data; it is truncated or damaged");
      }
    }
  }

  /// A line of plain data, without its end. False at the end of the file.
  bool read_line(std::string& line) {
    line.clear();
    if (left_ == 0) return false;
    for (char c = 0; read_stored(&c, 1) == 1 && c != '\n';) {
      if (line.size() > std::size_t{1} << 24U) fail("a line of the header is longer than 16 MiB");
      line += c;
    }
    if (!line.empty() && line.back() == '\r') line.pop_back();
    return true;
  }

  /// Whether data is left. If not, the checksum at the end of compressed data has been checked.
  bool has_more() {
    char next = 0;
    if (read(&next, 1) == 1) return true;
    if (inflating_ && !member_ended_) fail("the compressed data has no end; the file is truncated");
    return false;
  }

 private:
  [[noreturn]] void cannot_read() const { fail("cannot read: ", last_error()); }

  std::size_t read_stored(char* to, std::size_t count) {
    count = std::min<std::uint64_t>(count, left_);
    if (std::fread(to, 1, count, file_.get()) != count) cannot_read();
    left_ -= count;
    return count;
  }

  Path path_;
  std::string name_;
  File file_;
  std::uint64_t left_ = 0;
  z_stream stream_{};
  std::vector<char> input_;
  bool inflating_ = false;
  bool member_ended_ = false;
};

}  // namespace kordis::detail
