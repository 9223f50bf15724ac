#ifndef TGRAPH_RUNTIME_MESSAGES_H
#define TGRAPH_RUNTIME_MESSAGES_H

#include <cstdint>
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
    } else {
      text += message.front();
      message.remove_prefix(message.starts_with("{{") ? 2 : 1);
    }
  }
  return text;
}

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_MESSAGES_H
