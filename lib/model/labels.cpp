#include "model/labels.h"

#include <algorithm>

#include "base/text.h"
#include "model/set_aside_labels.h"

namespace jstk {
namespace {

constexpr const char* kNoteKey = "\2";

std::string take_text(std::string_view& texts) {
  const auto form = static_cast<std::uint8_t>(texts[1]);
  const std::string_view bytes = texts.substr(label_text::kHeadSize, static_cast<std::uint8_t>(texts[0]));
  texts.remove_prefix(label_text::kHeadSize + bytes.size());
  const unsigned encoding = form % label_text::Cut;
  return (encoding == label_text::Utf8 ? std::string(bytes)
                                       : from_java_bytes(bytes, encoding == label_text::Latin1)) +
         (form >= label_text::Cut ? "\u2026" : "");
}

Labels every_label_in(std::string_view texts) {
  Labels labels;
  while (texts.size() >= label_text::kHeadSize) {
    std::string key = take_text(texts);
    if (texts.size() < label_text::kHeadSize) break;
    labels.emplace_back(std::move(key), take_text(texts));
  }
  return labels;
}

std::string fingerprint_of(const Labels::value_type& label) {
  return std::to_string(
      static_cast<std::uint32_t>(std::hash<std::string>()(label.first + "=" + label.second)));
}

}  // namespace

std::string notes_to_set_aside(std::string_view texts) {
  std::string notes;
  for (const auto& label : every_label_in(texts)) notes += encode_label(kNoteKey, fingerprint_of(label));
  return notes;
}

Labels decode_labels(std::string_view texts, const Labels& later) {
  Labels all = every_label_in(texts);
  all.insert(all.end(), later.begin(), later.end());
  Labels labels;
  std::vector<std::string> notes;
  for (auto& label : all) {
    const auto note = notes.empty() ? notes.end() : std::ranges::find(notes, fingerprint_of(label));
    if (note != notes.end()) {
      notes.erase(note);
    } else if (label.first == kNoteKey) {
      notes.push_back(std::move(label.second));
    } else if (label.first != label_text::kCallKey) {
      std::erase_if(labels, [&](const auto& earlier) { return earlier.first == label.first; });
      labels.push_back(std::move(label));
    }
  }
  return labels;
}

Labels decode_labels(std::string_view texts) { return decode_labels(texts, {}); }

std::string encode_label(const std::string& key, std::string_view value) {
  std::size_t size = std::min(value.size(), label_text::kMaxValueLength);
  // Not in the middle of a character.
  while (size != 0 && size < value.size() && (static_cast<std::uint8_t>(value[size]) & 0xc0U) == 0x80) --size;
  std::string texts = {static_cast<char>(key.size()), label_text::Utf8};
  texts += key;
  texts +=
      {static_cast<char>(size), static_cast<char>(size < value.size() ? label_text::Cut : label_text::Utf8)};
  return texts.append(value.substr(0, size));
}

std::string labels_text(const Labels& labels) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : labels) parts.push_back(std::string(key).append("=").append(value));
  return join(parts, ", ");
}

}  // namespace jstk
