#ifndef TGRAPH_RUNTIME_MESSAGES_H
#define TGRAPH_RUNTIME_MESSAGES_H

#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace tgraph::runtime {

/// Puts the numbers in place of `{0}` and `{1}`, and a brace in place of `{{`. The verifier reports
/// in the same words as compiled code, without linking the runtime.
inline std::string formatMessage(std::string_view message, int64_t first, int64_t second) {
  std::string text;
  while (!message.empty()) {
    if (message.starts_with("{0}") || message.starts_with("{1}")) {
      text += std::to_string(message[1] == '0' ? first : second);
      message.remove_prefix(3);
    } else if (message.starts_with("{0g}") || message.starts_with("{1g}")) {
      std::array<char, 32> digits;
      std::snprintf(digits.data(), digits.size(), "%.9g",
                    std::bit_cast<double>(message[1] == '0' ? first : second));
      text += digits.data();
      message.remove_prefix(4);
    } else {
      text += message.front();
      message.remove_prefix(message.starts_with("{{") ? 2 : 1);
    }
  }
  return text;
}

/// The message, for when that one of its numbers is given as the bits of a double.
inline std::string markAsFloat(std::string message, size_t number) {
  std::string field = {'{', static_cast<char>('0' + number), '}'};
  for (size_t at = 0; at < message.size(); at += message.compare(at, 2, "{{") == 0 ? 2 : 1)
    if (message.compare(at, field.size(), field) == 0)
      message.insert(at + 2, "g");
  return message;
}

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_MESSAGES_H
