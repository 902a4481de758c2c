#include "heap/heap_analysis.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "heap/holder_tree.h"
#include "heap/object_paths.h"
#include "heap/oddities.h"
#include "libraries/heap_signs.h"
#include "libraries/libraries.h"

namespace jstk {
namespace {

constexpr std::size_t kMaxHolders = 40;

// The largest of many may be in another thread each time.
std::string without_thread(const std::string& path) {
  const std::size_t first = path.find('"');
  return first == std::string::npos ? path : path.substr(0, first) + path.substr(path.rfind('"'));
}

class Analysis {
 public:
  Analysis(const ObjectGraph& graph, ObjectSource& source, const HeapQuestion& question)
      : graph_(graph),
        source_(source),
        question_(question),
        tree_(graph, source.types),
        paths_(graph, source) {}

  HeapReport report() {
    HeapReport report{.live_bytes = static_cast<std::int64_t>(group(0).bytes),
                      .objects = static_cast<std::int64_t>(group(0).objects),
                      .soft_bytes = static_cast<std::int64_t>(graph_.soft_bytes),
                      .soft_loaders = static_cast<std::int64_t>(graph_.soft_loaders),
                      .unreadable = static_cast<std::int64_t>(graph_.unreadable),
                      .classes = count_classes()};
    report.holders = describe_all(tree_.find_holders());
    if (!question_.class_name.empty()) report.paths = paths_to_class();
    add_branches(0, 0, report.tree);
    if (question_.with_oddities) add_oddities(graph_, source_, paths_, report);
    return report;
  }

 private:
  [[nodiscard]] const HolderTree::Group& group(std::uint32_t number) const { return tree_.groups()[number]; }
  [[nodiscard]] const std::string& class_of(std::uint32_t number) const {
    return source_.types[group(number).type].name;
  }

  // Classes of one name in several loaders are one row.
  [[nodiscard]] std::vector<HeapClass> count_classes() const {
    std::vector<HeapClass> by_type(source_.types.size());
    graph_.for_each_size(source_.types, [&](std::uint32_t node, std::uint64_t size) {
      ++by_type[graph_.nodes[node].type].objects;
      by_type[graph_.nodes[node].type].bytes += static_cast<std::int64_t>(size);
    });
    std::map<std::string, HeapClass> by_name;
    for (std::size_t type = 0; type < by_type.size(); ++type) {
      if (by_type[type].objects == 0) continue;
      HeapClass& row =
          by_name.try_emplace(source_.types[type].name, HeapClass{source_.types[type].name}).first->second;
      row.objects += by_type[type].objects;
      row.bytes += by_type[type].bytes;
    }
    std::vector<HeapClass> classes;
    classes.reserve(by_name.size());
    for (auto& [name, row] : by_name) classes.push_back(std::move(row));
    std::ranges::stable_sort(classes, std::greater(), &HeapClass::bytes);
    return classes;
  }

  std::vector<HeapHolder> describe_all(std::vector<std::uint32_t> numbers) {
    constexpr std::uint64_t kSampled = 4;
    numbers.resize(std::min(numbers.size(), kMaxHolders));
    struct Members {
      std::uint64_t seen = 0;
      std::vector<std::uint32_t> sampled;
    };
    std::vector<Members> members(numbers.size() + 1);
    std::vector<std::uint8_t> positions(tree_.groups().size(), numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) positions[numbers[i]] = i;
    for (std::uint32_t node = 1; node < graph_.nodes.size(); ++node) {
      const std::uint32_t number = tree_.group_of(node);
      if (positions[number] == numbers.size() || graph_.nodes[node].type != group(number).type) continue;
      Members& own = members[positions[number]];
      if (own.sampled.size() < kSampled &&
          (2 * own.sampled.size() + 1) * group(number).instances <= 2 * kSampled * ++own.seen)
        own.sampled.push_back(node);
    }
    std::vector<HeapHolder> holders;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      holders.push_back(describe(numbers[i]));
      if (group(numbers[i]).parent == 0 && holders.back().instances > 1)
        holders.back().path = usual_path(holders.back().path, members[i].sampled);
      if (holders.back().path != kManyPlaces)
        holders.back().owners = paths_.owners_of(group(numbers[i]).example);
    }
    return holders;
  }

  // Objects that only the roots dominate may have nothing in common but their class.
  std::string usual_path(const std::string& of_largest, const std::vector<std::uint32_t>& others) {
    std::vector<std::string> paths = {of_largest};
    for (const std::uint32_t node : others) paths.push_back(paths_.path_to(node));
    for (const std::string& path : paths) {
      if (2 * static_cast<std::size_t>(std::ranges::count(paths, without_thread(path), without_thread)) >
          paths.size())
        return path;
    }
    return kManyPlaces;
  }

  // Of what a group's main parts keep, a loader and its largest class, or else the last class that is not the
  // JDK's.
  [[nodiscard]] std::string telling_class_below(std::uint32_t number) const {
    std::string found;
    std::string loader;
    while ((number = tree_.main_part_of(number)) != 0) {
      if (loader.empty() && source_.types[group(number).type].is_loader) loader = class_of(number);
      if (const std::string mirrored = source_.mirrored_by(graph_.nodes[group(number).example].key);
          !mirrored.empty()) {
        if (!loader.empty()) return loader.append(" with the class ").append(mirrored);
        found = "the class " + mirrored;
      } else if (is_telling(class_of(number)) && !found.starts_with("the class ") &&
                 class_of(number).find("$$Lambda") == std::string::npos) {
        found = class_of(number);
      }
    }
    return loader.empty() ? found : loader;
  }

  // The mean over some of a group's objects.
  [[nodiscard]] double mean_of(std::uint32_t number, const auto& value_of) const {
    constexpr std::uint64_t kSampled = 512;
    const std::uint64_t stride = group(number).instances / kSampled + 1;
    double sum = 0;
    double count = 0;
    for (std::uint32_t node = 1, seen = 0; node < graph_.nodes.size(); ++node) {
      if (tree_.group_of(node) != number || graph_.nodes[node].type != group(number).type ||
          seen++ % stride != 0)
        continue;
      sum += value_of(graph_.nodes[node].key);
      ++count;
    }
    return sum / count;
  }

  [[nodiscard]] bool are_cancelled_tasks(std::uint32_t number) const {
    constexpr std::uint64_t kCancelled = 4;
    return (class_of(number) == kScheduledTask || class_of(number) == kFutureTask) &&
           mean_of(number, [this](ObjectKey task) {
             return source_.field(task, "state") >= kCancelled ? 1 : 0;
           }) > 0.5;
  }

  // A slice refers to its buffer, and a mapped buffer to its file.
  [[nodiscard]] std::int64_t own_direct_bytes(ObjectKey object) const {
    const bool is_own = source_.type_name_of(object) == kDirectBuffer && source_.field(object, "att") == 0 &&
                        source_.field(object, "fd") == 0;
    return is_own ? static_cast<std::int32_t>(source_.field(object, "capacity")) : 0;
  }

  [[nodiscard]] std::int64_t direct_bytes_of(std::uint32_t number) const {
    if (class_of(number) != kDirectBuffer) return 0;
    const double mean =
        mean_of(number, [this](ObjectKey buffer) { return static_cast<double>(own_direct_bytes(buffer)); });
    return std::llround(mean * static_cast<double>(group(number).instances));
  }

  static bool is_telling(const std::string& class_name) {
    return !is_of_jdk(class_name) && !class_name.ends_with("[]");
  }

  HeapHolder describe(std::uint32_t number) {
    const HolderTree::Group& own = group(number);
    HeapHolder holder{paths_.path_to(own.example), class_of(number), static_cast<std::int64_t>(own.instances),
                      static_cast<std::int64_t>(own.bytes), static_cast<std::int64_t>(own.objects)};
    holder.direct_bytes = direct_bytes_of(number);
    const HolderTree::Content content = tree_.content_of(number);
    if (content.elements.empty()) return holder;
    // Elements of one class may be in several groups. A program's own class says more than its strings do.
    std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> by_class;
    for (const std::uint32_t element : content.elements) {
      by_class[class_of(element)].first += group(element).bytes;
      by_class[class_of(element)].second += group(element).instances;
    }
    const auto& [name, sum] = *std::ranges::max_element(
        by_class, {}, [](const auto& row) { return row.second.first * (is_telling(row.first) ? 3 : 1); });
    if (sum.first >= own.bytes / 6) {
      holder.mostly = name;
      holder.mostly_instances = static_cast<std::int64_t>(sum.second);
      if (name == class_of(content.elements[0])) {
        holder.beyond = telling_class_below(content.elements[0]);
        holder.has_cancelled_tasks = are_cancelled_tasks(content.elements[0]);
      }
      if (holder.beyond == name) holder.beyond.clear();
    }
    if (tree_.part_of(own) == CollectionPart::None) return holder;
    holder.entries = own.instances == 1 ? size_of(graph_.nodes[own.example].key) : 0;
    if (holder.entries == 0 && content.entries != 0)
      holder.entries = static_cast<std::int64_t>(group(content.entries).instances);
    if (holder.entries == 0 && !holder.mostly.empty()) holder.entries = static_cast<std::int64_t>(sum.second);
    if (question_.with_values)
      holder.samples = samples_of(content.entries != 0 ? content.entries : content.elements[0]);
    return holder;
  }

  // By the collection's own count, since something else may hold some of its elements too.
  std::int64_t size_of(ObjectKey collection) {
    for (const ObjectField& field : source_.fields_of(collection)) {
      if (field.name == "count" && field.is_reference)
        return static_cast<std::int32_t>(source_.field(field.value, "value"));
      if (!field.is_reference &&
          (field.name == "size" || field.name == "count" || field.name == "elementCount"))
        return static_cast<std::int32_t>(field.value);
    }
    return 0;
  }

  std::vector<std::string> samples_of(std::uint32_t number) {
    constexpr std::size_t kMaxSamples = 3;
    std::vector<std::string> samples;
    for (std::uint32_t node = 1, tried = 0; node < graph_.nodes.size() && tried < kMaxSamples; ++node) {
      if (tree_.group_of(node) != number || graph_.nodes[node].type != group(number).type) continue;
      ++tried;
      ObjectKey value = graph_.nodes[node].key;
      if (tree_.part_of(group(number)) == CollectionPart::Entry)
        value = std::max(source_.field(value, "key"), source_.field(value, "item"));
      const std::string type = source_.type_name_of(value);
      if (type == "java.lang.String") samples.push_back(source_.text_of(value));
      if (type == "java.lang.Long")
        samples.push_back(std::to_string(static_cast<std::int64_t>(source_.field(value, "value"))));
      if (type == "java.lang.Integer")
        samples.push_back(std::to_string(static_cast<std::int32_t>(source_.field(value, "value"))));
    }
    return samples;
  }

  std::vector<HeapHolder> paths_to_class() {
    const std::vector<std::string> names = split(question_.class_name, ',');
    std::vector<bool> is_wanted;
    is_wanted.reserve(source_.types.size());
    for (const ObjectType& type : source_.types) {
      is_wanted.push_back(std::ranges::any_of(names, [&](const std::string& wanted) {
        return type.name.ends_with("." + wanted) || type.name.ends_with("$" + wanted) ||
               matches_wildcard(wanted, type.name);
      }));
    }
    std::vector<std::uint32_t> numbers;
    for (std::uint32_t number = 1; number < tree_.groups().size(); ++number) {
      if (is_wanted[group(number).type]) numbers.push_back(number);
    }
    std::ranges::stable_sort(numbers, std::greater(),
                             [this](std::uint32_t number) { return group(number).bytes; });
    std::vector<HeapHolder> paths;
    const auto add = [&](const HeapHolder& holder) {
      const auto same = std::ranges::find_if(paths, [&](const HeapHolder& other) {
        return other.path == holder.path && other.class_name == holder.class_name;
      });
      if (same == paths.end()) return paths.push_back(holder);
      for (const auto number :
           {&HeapHolder::instances, &HeapHolder::retained_bytes, &HeapHolder::objects, &HeapHolder::entries,
            &HeapHolder::mostly_instances, &HeapHolder::direct_bytes})
        *same.*number += holder.*number;
    };
    for (const HeapHolder& holder : describe_all(numbers)) add(holder);
    // The rest are too many to look for a path to each.
    for (const std::uint32_t number : std::span(numbers).subspan(std::min(numbers.size(), kMaxHolders))) {
      const HolderTree::Group& own = group(number);
      add({.path = kManyPlaces,
           .class_name = class_of(number),
           .instances = static_cast<std::int64_t>(own.instances),
           .retained_bytes = static_cast<std::int64_t>(own.bytes),
           .objects = static_cast<std::int64_t>(own.objects),
           .direct_bytes =
               own_direct_bytes(graph_.nodes[own.example].key) * static_cast<std::int64_t>(own.instances)});
    }
    return paths;
  }

  void add_branches(std::uint32_t parent, std::int32_t depth, std::vector<HeapBranch>& branches) {
    constexpr std::size_t kMaxBranches = 2000;
    for (const std::uint32_t number : tree_.content_of(parent).elements) {
      const HolderTree::Group& own = group(number);
      if (own.bytes <= group(0).bytes / 1000 || branches.size() >= kMaxBranches) break;
      const std::string mirrored =
          own.instances == 1 ? source_.mirrored_by(graph_.nodes[own.example].key) : "";
      const std::string field = parent == 0 ? "" : field_to(own.example);
      branches.push_back({depth, mirrored.empty() ? field + class_of(number) : "class " + mirrored,
                          static_cast<std::int64_t>(own.instances), static_cast<std::int64_t>(own.bytes)});
      add_branches(number, depth + 1, branches);
    }
  }

  // Such as "byId: ", or nothing for an element.
  std::string field_to(std::uint32_t node) {
    const ObjectGraph::Node& parent = graph_.nodes[graph_.parents[node]];
    if (collection_part(source_.types[parent.type].name) != CollectionPart::None) return {};
    for (const ObjectField& field : source_.fields_of(parent.key)) {
      if (field.is_reference && field.value == graph_.nodes[node].key) return field.name + ": ";
    }
    return {};
  }

  const ObjectGraph& graph_;
  ObjectSource& source_;
  const HeapQuestion& question_;
  const HolderTree tree_;
  ObjectPaths paths_;
};

// Each reload of a program has its own copy of each class, and their objects must add up.
void join_namesakes(ObjectGraph& graph, const std::vector<ObjectType>& types) {
  std::map<std::pair<std::string_view, std::uint32_t>, std::uint32_t> firsts;
  std::vector<std::uint32_t> joined;
  joined.reserve(types.size());
  for (const ObjectType& type : types)
    joined.push_back(firsts.try_emplace({type.name, type.size}, joined.size()).first->second);
  if (firsts.size() == types.size()) return;
  for (std::uint32_t node = 1; node < graph.nodes.size(); ++node)
    graph.nodes[node].type = joined[graph.nodes[node].type];
}

std::string identity_of(const HeapHolder& holder) {
  return holder.class_name + " " + without_thread(holder.path);
}

}  // namespace

HeapReport analyse_heap(ObjectGraph graph, ObjectSource& source, const HeapQuestion& question,
                        const Checkpoint& checkpoint) {
  find_dominators(graph, checkpoint);
  join_namesakes(graph, source.types);
  return Analysis(graph, source, question).report();
}

void compare_heaps(HeapReport& report, const HeapReport& base) {
  std::map<std::string, std::int64_t> before;
  for (const HeapHolder& holder : base.holders) before[identity_of(holder)] += holder.retained_bytes;
  for (const HeapClass& row : base.classes) before[row.name] += row.bytes;
  // One that the base does not list may have been there, below its smallest.
  const std::int64_t unlisted = base.holders.size() >= kMaxHolders ? base.holders.back().retained_bytes : 0;
  for (HeapHolder& holder : report.holders) {
    const auto known = before.find(identity_of(holder));
    holder.grown_bytes = known == before.end() ? std::max<std::int64_t>(holder.retained_bytes - unlisted, 0)
                                               : holder.retained_bytes - std::exchange(known->second, 0);
  }
  for (HeapClass& row : report.classes) row.grown_bytes = row.bytes - before[row.name];
  report.grown_bytes = report.live_bytes - base.live_bytes;
  report.base_time_us = base.time_us;
}

}  // namespace jstk
