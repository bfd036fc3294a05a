#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/io/detail/vtk/base64.hpp"
#include "kordis/io/detail/vtk/decompress.hpp"
#include "kordis/io/detail/vtk/values.hpp"

namespace kordis::detail {

/// A VTK XML file, with its arrays in any encoding: ASCII, base64 or raw, inline or appended,
/// compressed or not.
class VtkXml {
 public:
  VtkXml(std::string file, std::string content)
      : file_(std::move(file)), content_(std::move(content)) {
    parse();
    if (!root()) fail(root(), "not a VTK XML file");
    swap_ = (attribute(root(), "byte_order") == "BigEndian") != host_is_big_endian();
    wide_headers_ = attribute(root(), "header_type") == "UInt64";
    is_raw_ = attribute(root().child("AppendedData"), "encoding") == "raw";
    auto const compressor = attribute(root(), "compressor");
    compressor_ = vtk_compressor(compressor);
    if (!compressor.empty() && !compressor_) {
      fail(root(), "this build lacks the compressor ", excerpt(compressor),
           "; save with zlib or none");
    }
  }
  VtkXml(VtkXml const&) = delete;
  VtkXml& operator=(VtkXml const&) = delete;

  pugi::xml_node root() const { return document_.child("VTKFile"); }

  static std::string_view attribute(pugi::xml_node node, char const* name) {
    return node.attribute(name).as_string();
  }

  template <class... Parts>
  [[noreturn]] void fail(pugi::xml_node where, Parts const&... parts) const {
    throw InputError(text(file_, ": byte ", byte_of(where), ": ", parts...));
  }

  /// Exactly `count` values.
  template <class T>
  std::vector<T> read(pugi::xml_node array, std::size_t count) {
    if (attribute(array, "format") == "ascii") return read_ascii<T>(array, count);
    std::vector<T> values;
    bool const is_known = visit_vtk_type(attribute(array, "type"), [&](auto stored) {
      using OnDisk = decltype(stored);
      values = values_from_bytes<T, OnDisk>(
          read_bytes(array, count * sizeof(OnDisk)), swap_,
          [&](double value) { refuse(array, "holds ", value, ", which is out of range"); });
    });
    if (!is_known) refuse(array, "has the unsupported type ", excerpt(attribute(array, "type")));
    return values;
  }

 private:
  static std::size_t byte_of(pugi::xml_node node) {
    return std::max<std::ptrdiff_t>(node.offset_debug(), 0);
  }

  template <class... Parts>
  [[noreturn]] void refuse(pugi::xml_node array, Parts const&... parts) const {
    fail(array, "array ", excerpt(attribute(array, "Name")), " ", parts...);
  }

  void parse() {
    // Line ends stay as they are, so that places in an array are places in the file.
    constexpr unsigned options = pugi::parse_default & ~pugi::parse_eol;
    // Appended data need not be XML, so the parser gets a closed copy of what stands before it.
    std::size_t const appended = content_.find("<AppendedData");
    pugi::xml_parse_result parsed;
    if (appended == std::string::npos) {
      parsed = document_.load_buffer_inplace(content_.data(), content_.size(), options,
                                             pugi::encoding_utf8);
    } else {
      std::size_t const marker = content_.find('_', content_.find('>', appended));
      if (marker == std::string::npos) {
        throw InputError(text(file_, ": byte ", appended,
                              ": the appended data is missing; the file is truncated"));
      }
      appended_ = std::string_view(content_).substr(marker + 1);
      parsed = document_.load_string(
          (content_.substr(0, marker) + "</AppendedData></VTKFile>").c_str(), options);
    }
    if (!parsed) {
      throw InputError(text(file_, ": byte ", parsed.offset, ": ", parsed.description(),
                            "; the file is truncated, or is not XML"));
    }
  }

  template <class T>
  std::vector<T> read_ascii(pugi::xml_node array, std::size_t count) const {
    Scanner in(file_ + ": array " + excerpt(attribute(array, "Name")), array.text().get());
    in.starts_at_byte(byte_of(array.text().empty() ? array : array.text().data()));
    auto values = values_from_text<T>(in, count);
    if (!in.at_end()) in.fail("there are more than the ", count, " values expected");
    return values;
  }

  /// Valid until the next call.
  std::string_view read_bytes(pugi::xml_node array, std::size_t size) {
    stream_ = {array.text().get(), true};
    if (attribute(array, "format") == "appended") {
      auto const offset = array.attribute("offset").as_ullong();
      if (offset > appended_.size()) refuse(array, "starts past the end; the file is truncated");
      stream_ = {appended_.substr(offset), !is_raw_};
    }
    std::size_t const before = stream_.source_left();
    auto const bytes =
        compressor_ ? expand(array, size) : take(array, require_size(array, header(array), size));
    // Many arrays at one offset would take memory out of all proportion to the file.
    bytes_used_ += before - stream_.source_left();
    if (bytes_used_ > 4 * content_.size()) refuse(array, "overlaps other arrays");
    return bytes;
  }

  std::size_t require_size(pugi::xml_node array, std::uint64_t stated, std::size_t size) const {
    if (stated != size) refuse(array, "holds ", stated, " bytes where ", size, " are expected");
    return size;
  }

  std::string_view take(pugi::xml_node array, std::size_t count) {
    auto const bytes = stream_.take(count);
    if (bytes.size() < count) refuse(array, "ends early; the file is truncated or damaged");
    return bytes;
  }

  std::uint64_t header(pugi::xml_node array) {
    return wide_headers_ ? from_bytes<std::uint64_t>(take(array, 8).data(), swap_)
                         : from_bytes<std::uint32_t>(take(array, 4).data(), swap_);
  }

  std::string_view expand(pugi::xml_node array, std::size_t size) {
    std::uint64_t const blocks = header(array);
    std::uint64_t const block_size = header(array);
    header(array);
    std::vector<std::uint64_t> stored_sizes;
    while (stored_sizes.size() < blocks) stored_sizes.push_back(header(array));
    expanded_.clear();
    for (auto const stored_size : stored_sizes) {
      auto const block = take(array, stored_size);
      std::size_t const at = expanded_.size();
      auto const room =
          std::min<std::uint64_t>({block_size, size - at, compressor_->best_ratio * stored_size});
      expanded_.resize(at + room);
      auto const added = compressor_->expand(block, &expanded_[at], room);
      if (!added) refuse(array, "has a damaged compressed block, or more data than expected");
      expanded_.resize(at + *added);
    }
    require_size(array, expanded_.size(), size);
    return expanded_;
  }

  std::string file_;
  std::string content_;
  std::string_view appended_;
  pugi::xml_document document_;
  bool swap_ = false;
  bool wide_headers_ = false;
  bool is_raw_ = false;
  std::optional<VtkCompressor> compressor_;
  ByteStream stream_{"", false};
  std::string expanded_;
  std::size_t bytes_used_ = 0;
};

}  // namespace kordis::detail
