#pragma once

// Reads pictures back as a person would: by their colours, and by the words in them.

#include <array>
#include <string>
#include <vector>

#include "kordis/pictures/detail/canvas.hpp"
#include "support/drivers.hpp"

inline constexpr Picture::Box everywhere{0, 0, 1 << 14, 1 << 14};

inline bool is_scar(Picture::Colour c) { return c.red < 50 && c.red > c.blue + 4 && c.green > 20; }
inline bool is_silent(Picture::Colour c) {
  return c.red == c.green && c.red == c.blue && c.red > 100 && c.red < 180;
}
inline bool is_resting(Picture::Colour c) {
  return c.red == 214 && c.green == 228 && c.blue == 242;
}

/// The dark pixels of a picture.
class Print {
 public:
  explicit Print(fs::path const& file) {
    Picture const picture(file);
    width_ = std::stoi(picture.size());
    height_ = std::stoi(picture.size().substr(picture.size().find('x') + 1));
    auto const is_dark = [](Picture::Colour c) { return c.red + c.green + c.blue < 330; };
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x)
        dark_.push_back(picture.find(is_dark, {x, y, x + 1, y + 1}).count > 0 ? 1 : 0);
    }
  }

  /// The centres of the places where these words stand by themselves, from left to right.
  std::vector<std::array<int, 2>> find(std::string const& words,
                                       double size = kordis::detail::small_text) const {
    using kordis::detail::Canvas;
    Canvas canvas(static_cast<int>(Canvas::width_of(words, size)) + 4, 16);
    canvas.label(2, 8, words, Canvas::Align::left, size);
    Scratch const folder;
    canvas.write_png(folder / "words.png");
    Print const wanted(folder / "words.png");
    int first = 0;
    while (wanted.dark_.at(first) == 0) ++first;
    int const first_at = first / wanted.width_ * width_ + first % wanted.width_;
    std::vector<std::array<int, 2>> places;
    for (int x = 0; x + wanted.width_ <= width_; ++x) {
      for (int y = 0; y + wanted.height_ <= height_; ++y) {
        if (dark_[y * width_ + x + first_at] != 0 && has_at(wanted, x, y))
          places.push_back({x + wanted.width_ / 2, y + wanted.height_ / 2});
      }
    }
    return places;
  }

  bool has(std::string const& words, double size = kordis::detail::small_text) const {
    return !find(words, size).empty();
  }

  /// Whether anything dark touches the picture's border.
  bool is_clipped() const {
    int dark = 0;
    for (int x = 0; x < width_; ++x) dark += dark_[x] + dark_[(height_ - 1) * width_ + x];
    for (int y = 0; y < height_; ++y) dark += dark_[y * width_] + dark_[(y + 1) * width_ - 1];
    return dark > 0;
  }

 private:
  bool has_at(Print const& part, int x, int y) const {
    for (int k = 0; k < part.width_ * part.height_; ++k) {
      if (part.dark_[k] != dark_[(y + k / part.width_) * width_ + x + k % part.width_])
        return false;
    }
    return true;
  }

  int width_ = 0;
  int height_ = 0;
  std::vector<char> dark_;
};
