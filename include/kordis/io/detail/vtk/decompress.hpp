#pragma once

#include <zlib.h>
#ifdef KORDIS_HAVE_LZ4
#include <lz4.h>
#endif
#ifdef KORDIS_HAVE_LZMA
#include <lzma.h>
#endif

#include <algorithm>
#include <climits>
#include <cstdint>
#include <optional>
#include <string_view>

namespace kordis::detail {

struct VtkCompressor {
  /// No data expands by more, which bounds what a header can make us allocate.
  std::uint64_t best_ratio;
  /// Returns the size of the result, or nothing if the block is damaged or needs more room.
  std::optional<std::size_t> (*expand)(std::string_view block, char* out, std::size_t room);
};

inline std::optional<std::size_t> expand_zlib(std::string_view block, char* out, std::size_t room) {
  uLongf size = room;
  if (uncompress(reinterpret_cast<Bytef*>(out), &size, reinterpret_cast<Bytef const*>(block.data()),
                 block.size()) != Z_OK ||
      size > room) {
    return std::nullopt;
  }
  return size;
}

#ifdef KORDIS_HAVE_LZ4
inline std::optional<std::size_t> expand_lz4(std::string_view block, char* out, std::size_t room) {
  if (std::max(block.size(), room) > INT_MAX) return std::nullopt;
  int const size = LZ4_decompress_safe(block.data(), out, static_cast<int>(block.size()),
                                       static_cast<int>(room));
  if (size < 0) return std::nullopt;
  return size;
}
#endif

#ifdef KORDIS_HAVE_LZMA
inline std::optional<std::size_t> expand_lzma(std::string_view block, char* out, std::size_t room) {
  std::uint64_t memory_limit = std::uint64_t{80} << 20U;  // the highest preset needs 65 MiB
  std::size_t taken = 0;
  std::size_t size = 0;
  if (lzma_stream_buffer_decode(
          &memory_limit, 0, nullptr, reinterpret_cast<std::uint8_t const*>(block.data()), &taken,
          block.size(), reinterpret_cast<std::uint8_t*>(out), &size, room) != LZMA_OK) {
    return std::nullopt;
  }
  return size;
}
#endif

/// By the name that a VTK XML file gives it, if this build has it.
inline std::optional<VtkCompressor> vtk_compressor(std::string_view name) {
  if (name == "vtkZLibDataCompressor") return VtkCompressor{1032, expand_zlib};
#ifdef KORDIS_HAVE_LZ4
  if (name == "vtkLZ4DataCompressor") return VtkCompressor{256, expand_lz4};
#endif
#ifdef KORDIS_HAVE_LZMA
  if (name == "vtkLZMADataCompressor") return VtkCompressor{7100, expand_lzma};
#endif
  return std::nullopt;
}

}  // namespace kordis::detail
