#pragma once

#include <algorithm>
#include <charconv>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/vec3.hpp"
#include "kordis/io/detail/byte_reader.hpp"
#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

/// The lines of a NRRD header. Fields are found without regard to case or spaces.
class NrrdHeader {
 public:
  explicit NrrdHeader(ByteReader& file) : file_(file.name()) {
    std::string line;
    file.read_line(line);
    if (line.find('\r') != std::string::npos)
      file.fail("the header's lines must end in LF or CR LF, not in CR alone");
    // An empty line ends the header, though not one that an editor put among the first fields.
    for (int number = 2; file.read_line(line); ++number) {
      std::string_view const content = trimmed(line);
      if (content.empty() && has("encoding") && has("sizes")) break;
      if (content.empty() || content[0] == '#') continue;
      std::size_t const colon = content.find(':');
      std::size_t const pair = content.find(":=");
      if (pair != std::string_view::npos && pair < content.find(": ")) {
        pairs_[std::string(content.substr(0, pair))] = content.substr(pair + 2);
      } else if (colon == std::string_view::npos) {
        throw InputError(
            text(file_, ":", number, ": expected 'field: value', but found ", excerpt(content)));
      } else if (Field const field{std::string(trimmed(content.substr(colon + 1))), number};
                 !fields_.emplace(key(content.substr(0, colon)), field).second) {
        throw InputError(
            text(file_, ":", number, ": ", excerpt(content.substr(0, colon)), " is given twice"));
      }
      if (has("data file") && value("data file").rfind("LIST", 0) == 0) break;
    }
  }

  bool has(char const* field) const { return fields_.count(key(field)) > 0; }

  std::string const& value(char const* field) const {
    if (!has(field)) throw InputError(text(file_, ": the header has no field '", field, "'"));
    return fields_.at(key(field)).value;
  }

  /// In lower case and without spaces; empty if there is none.
  std::string name(char const* field) const { return has(field) ? key(value(field)) : ""; }

  /// Of the lines `key:=value`.
  std::string const* pair(std::string const& name) const {
    auto const found = pairs_.find(name);
    return found == pairs_.end() ? nullptr : &found->second;
  }

  template <class... Parts>
  [[noreturn]] void fail(char const* field, Parts const&... parts) const {
    throw InputError(text(file_, has(field) ? text(":", fields_.at(key(field)).line) : "", ": '",
                          field, "' ", parts...));
  }

  /// Words, quoted strings or vectors in brackets, in lower case. Empty strings if there is no
  /// field.
  std::vector<std::string> items(char const* field, std::size_t count) const {
    if (!has(field)) return std::vector<std::string>(count);
    std::vector<std::string> found;
    for (std::string_view rest = value(field); !(rest = trimmed(rest)).empty();) {
      bool const is_enclosed = rest[0] == '(' || rest[0] == '"';
      std::size_t const end = std::min(
          is_enclosed ? rest.find(rest[0] == '(' ? ')' : '"', 1) : rest.find_first_of(" \t"),
          rest.size());
      found.push_back(lowercase(is_enclosed ? rest.substr(1, end - 1) : rest.substr(0, end)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    if (found.size() != count)
      fail(field, "has ", found.size(), " entries where ", count, " are expected");
    return found;
  }

  template <class T>
  T number(char const* field, std::string_view word) const {
    word = trimmed(word);
    T result{};
    char const* const last = word.data() + word.size();
    auto const [end, error] =
        std::from_chars(word.data() + (word.rfind('+', 0) == 0 ? 1 : 0), last, result);
    if (error != std::errc() || end != last)
      fail(field, "has ", excerpt(word), " where a number is expected");
    return result;
  }

  /// Two or three numbers with commas between.
  Point vector(char const* field, std::string_view numbers) const {
    auto const commas = std::count(numbers.begin(), numbers.end(), ',');
    if (commas < 1 || commas > 2)
      fail(field, "has ", excerpt(numbers), " where (x,y,z) is expected");
    Point result{};
    for (int d = 0; d <= commas; ++d) {
      std::size_t const end = std::min(numbers.find(','), numbers.size());
      result[d] = number<double>(field, numbers.substr(0, end));
      numbers.remove_prefix(std::min(end + 1, numbers.size()));
    }
    return result;
  }

 private:
  struct Field {
    std::string value;
    int line;
  };

  static std::string key(std::string_view words) {
    std::string joined = lowercase(words);
    joined.erase(std::remove_if(joined.begin(), joined.end(), is_space), joined.end());
    return joined;
  }

  std::string file_;
  std::map<std::string, Field> fields_;
  std::map<std::string, std::string> pairs_;
};

}  // namespace kordis::detail
