#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/pictures/detail/font.hpp"
#include "kordis/pictures/detail/stb_truetype.hpp"

#ifndef KORDIS_HAVE_FONT
#include <stb_easy_font.h>
#endif

namespace kordis::detail {

/// Takes one character off the front. A byte that starts none in UTF-8 is read as Latin-1.
inline int take_character(std::string_view& words) {
  int const first = static_cast<unsigned char>(words[0]);
  std::size_t const more = first >= 0xF0 ? 3 : (first >= 0xE0 ? 2 : (first >= 0xC2 ? 1 : 0));
  int code = first & (0x3F >> more);
  std::size_t taken = 1;
  for (; taken <= more && taken < words.size() && (words[taken] & 0xC0) == 0x80; ++taken)
    code = code << 6 | (words[taken] & 0x3F);
  bool const is_whole = more > 0 && taken > more;
  words.remove_prefix(is_whole ? taken : 1);
  return is_whole ? code : first;
}

/// What stands for a character that the font lacks.
inline std::string in_ascii(int code) {
  constexpr int micro = 0xB5, ellipsis = 0x2026, minus = 0x2212;
  if (code == micro) return "u";
  if (code == ellipsis) return "...";
  if (code == minus) return "-";
  std::string digits;
  for (int rest = code; rest > 0 || digits.size() < 4; rest /= 16)
    digits.insert(0, 1, "0123456789ABCDEF"[rest % 16]);
  return "<U+" + digits + ">";
}

/// The characters to draw, of which the font `has` each.
template <class Has>
std::vector<int> spell(std::string_view words, Has const& has) {
  std::vector<int> codes;
  while (!words.empty()) {
    int const code = std::max<int>(take_character(words), ' ');
    if (has(code)) {
      codes.push_back(code);
    } else {
      auto const spelled = in_ascii(code);
      codes.insert(codes.end(), spelled.begin(), spelled.end());
    }
  }
  return codes;
}

inline Lettering blank_lettering(double width, double em) {
  Lettering blank{2 * static_cast<int>(std::ceil(width / 2 + em / 16)),
                  2 * static_cast<int>(std::ceil(0.75 * em)),
                  {}};
  blank.cover.resize(static_cast<std::size_t>(blank.columns) * blank.rows);
  return blank;
}

inline void add_ink(Lettering& line, int column, int row, std::uint8_t cover) {
  if (column < 0 || column >= line.columns || row < 0 || row >= line.rows) return;
  auto& sample = line.cover[static_cast<std::size_t>(row) * line.columns + column];
  sample = std::max(sample, cover);
}

#ifdef KORDIS_HAVE_FONT

KORDIS_ONCE Lettering letter(std::string_view words, double em) {
  static constexpr unsigned char file[] =
#include <kordis_font.inc>
      ;
  stb::stbtt_fontinfo font{};
  if (stb::stbtt_InitFont(&font, file, 0) == 0) return blank_lettering(0, em);
  auto const codes =
      spell(words, [&](int code) { return stb::stbtt_FindGlyphIndex(&font, code) != 0; });
  float const scale = stb::stbtt_ScaleForMappingEmToPixels(&font, static_cast<float>(em));
  std::vector<double> starts{0};
  for (std::size_t k = 0; k < codes.size(); ++k) {
    int advance = 0;
    stb::stbtt_GetCodepointHMetrics(&font, codes[k], &advance, nullptr);
    if (k + 1 < codes.size())
      advance += stb::stbtt_GetCodepointKernAdvance(&font, codes[k], codes[k + 1]);
    starts.push_back(starts.back() + static_cast<double>(scale) * advance);
  }
  auto line = blank_lettering(starts.back(), em);
  int const baseline = line.rows / 2 + static_cast<int>(std::lround(0.36 * em));
  std::vector<std::uint8_t> glyph;
  for (std::size_t k = 0; k < codes.size(); ++k) {
    double const x = (line.columns - starts.back()) / 2 + starts[k];
    auto const shift = static_cast<float>(x - std::floor(x));
    int left = 0, top = 0, right = 0, bottom = 0;
    stb::stbtt_GetCodepointBitmapBoxSubpixel(&font, codes[k], scale, scale, shift, 0, &left, &top,
                                             &right, &bottom);
    int const width = right - left;
    glyph.assign(static_cast<std::size_t>(width) * (bottom - top), 0);
    stb::stbtt_MakeCodepointBitmapSubpixel(&font, glyph.data(), width, bottom - top, width, scale,
                                           scale, shift, 0, codes[k]);
    for (int i = 0; i < static_cast<int>(glyph.size()); ++i)
      add_ink(line, static_cast<int>(x) + left + i % width, baseline + top + i / width, glyph[i]);
  }
  return line;
}

#else

KORDIS_ONCE Lettering letter(std::string_view words, double em) {
  auto const codes = spell(words, [](int code) { return code <= '~'; });
  std::string ascii(codes.begin(), codes.end());
  struct Corner {
    float x, y, z, colour;
  };
  std::vector<std::array<Corner, 4> > strokes(16 * ascii.size() + 1);
  strokes.resize(stb_easy_font_print(0, 0, ascii.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof strokes[0])));
  int const size = std::max(1, static_cast<int>(std::lround(em / 10)));
  auto line = blank_lettering(size * stb_easy_font_width(ascii.data()), em);
  auto const at = [&](float place) { return size * static_cast<int>(place); };
  for (auto const& stroke : strokes) {
    for (int row = at(stroke[0].y); row < at(stroke[2].y); ++row) {
      for (int column = at(stroke[0].x); column < at(stroke[2].x); ++column)
        add_ink(line, column + 2, row + line.rows / 2 - 4 * size, 255);
    }
  }
  return line;
}

#endif

}  // namespace kordis::detail
