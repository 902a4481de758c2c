#include "wording/heap_phrases.h"

#include "base/text.h"
#include "libraries/collections.h"
#include "wording/units.h"

namespace jstk {

std::string grouped_text(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > (number < 0 ? 4U : 3U);) digits.insert(at -= 3, 1, ',');
  return digits;
}

std::string holder_kind_text(const HeapHolder& holder) {
  const std::string name(collection_name(holder.class_name));
  const std::string entries = grouped_text(holder.entries) + (holder.entries == 1 ? " entry" : " entries");
  if (holder.instances == 1)
    return (name.find_first_of("aeiouAEIOU") == 0 ? "an " : "a ") + name +
           (holder.entries == 0 ? "" : " of " + entries);
  return grouped_text(holder.instances) + " objects of " + name +
         (holder.entries == 0 ? "" : " with about " + entries);
}

std::string content_text(const HeapHolder& holder) {
  if (holder.direct_bytes != 0) return ", with " + size_text(holder.direct_bytes) + " outside the heap";
  if (holder.mostly.empty()) return {};
  const bool has_count = holder.entries == 0 && holder.mostly_instances > 2 * holder.instances;
  if (holder.has_cancelled_tasks) return ", mostly cancelled tasks";
  return ", mostly " + (has_count ? grouped_text(holder.mostly_instances) + " objects of " : "") +
         holder.mostly + (holder.beyond.empty() ? "" : " and, through that, " + holder.beyond);
}

std::string holder_text(const HeapHolder& holder, const HeapReport& heap) {
  const double share = static_cast<double>(holder.retained_bytes) /
                       static_cast<double>(std::max<std::int64_t>(heap.live_bytes, 1));
  return (holder.instances == 1
              ? holder.path + ", " + holder_kind_text(holder) + ", holds "
              : holder_kind_text(holder) +
                    (holder.path == kManyPlaces ? ", held from many places" : ", such as " + holder.path) +
                    ", hold ") +
         size_text(holder.retained_bytes) + ", " + percent_text(share) + " of the live heap" +
         content_text(holder) +
         (holder.owners.empty() ? "" : ". It is part of " + join(holder.owners, ", inside "));
}

}  // namespace jstk
