#include "report/life_reader.h"

#include <unistd.h>

#include <climits>
#include <csignal>
#include <set>

#include "base/clock.h"
#include "base/text.h"
#include "formats/read/crash_reader.h"
#include "model/struct_fields.h"

namespace jstk {

bool is_gone(const JvmIdentity& jvm, std::int64_t last_us) {
  constexpr std::int64_t kLongestSilenceUs = 600000000;
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return unix_time_us() - last_us > kLongestSilenceUs ||
         (jvm.host == host.data() && jvm.pid > 0 && kill(jvm.pid, 0) != 0 && errno == ESRCH);
}

void LifeReader::begin_recording(Fields header) {
  constexpr std::size_t kMostJvms = 4096;
  const std::pair key(JvmIdentity::of(header),
                      std::clamp<std::int64_t>(header.integer("time_us"), 0, TimeRange::kNever));
  life_ = nullptr;
  if (all.size() == kMostJvms && !places_.contains(key)) return;
  const auto [place, is_new] = places_.try_emplace(key, all.size());
  const bool is_history =
      header["options"].type == FieldType::Object && !header["options"].items().text("history").empty();
  if (is_new)
    all.push_back({key.first, key.second, 0, is_history ? JvmLife::End::Silence : JvmLife::End::None});
  life_ = &all[place->second];
}

void LifeReader::take(std::string_view type, Fields record, const TimeRange& range) {
  if (type == "header") return begin_recording(record);
  // The errors so far are repeated with each header.
  if (life_ == nullptr || type == "notice") return;
  const std::int64_t time_us = std::clamp<std::int64_t>(record.integer("time_us"), 0, TimeRange::kNever);
  if (type == "stats" || time_us > range.to_us) {
    if (life_->end == JvmLife::End::Silence) life_->end = JvmLife::End::None;
  }
  if (!range.contains(time_us)) return;
  life_->last_us = std::max(life_->last_us, time_us);
  if (type == "sample") {
    add_sample(time_us, record);
  } else if (type == "startup") {
    if (range.contains(life_->start_us + 1000000) || range.contains(life_->start_us)) add_step(record);
  } else if (type == "end") {
    add_end(record);
  } else if (type == "dump") {
    if (record.text("reason") == "exit" && life_->end != JvmLife::End::OutOfMemory)
      life_->end = JvmLife::End::Exit;
  } else if (type == "out_of_memory") {
    life_->out_of_memory = {life_->out_of_memory ? life_->out_of_memory->first_us : time_us, time_us,
                            std::string(record.text("message")), std::string(record.text("thread")),
                            std::string(record.text("place"))};
  }
}

void LifeReader::add_sample(std::int64_t time_us, Fields record) {
  if (time_us - life_->start_us >= kStartupUs || record.text("clock") != "cpu") return;
  const std::int64_t duration_ns = std::clamp<std::int64_t>(record.integer("duration_ns"), 0, INT32_MAX);
  if (record.text("thread").find(" CompilerThre") == 2) life_->compiling.emplace_back(time_us, duration_ns);
  // A recording from launch has its first steps within a second or two.
  if (life_->startup.empty() && time_us - life_->start_us > 5000000) return;
  EarlySamples& samples = samples_[{life_->jvm, life_->start_us}];
  std::uint32_t node = stacks_.stack_of(record).node;
  if (record.text("thread") == "main") {
    if (samples.seen++ % sample_stride_ != 0) return;
    samples.of_main.emplace_back(time_us, CountedStack{node, duration_ns / 1000 + 1});
    if (++sample_count_ >= kMostSamples) thin_samples();
    return;
  }
  while (node != 0 && tree_.frames[tree_.frame_of(node)].role != FrameRole::Application)
    node = tree_.caller_of(node);
  if (constexpr std::size_t kMostWorkers = 256; node != 0 && samples.workers.size() < kMostWorkers)
    samples.workers.try_emplace(record.integer("tid"), time_us, time_us);
  if (const auto worker = samples.workers.find(record.integer("tid"));
      node != 0 && worker != samples.workers.end())
    worker->second.second = time_us;
}

// Every other sample shows the same shares.
void LifeReader::thin_samples() {
  sample_stride_ *= 2;
  sample_count_ = 0;
  for (auto& [life, samples] : samples_) {
    auto& kept = samples.of_main;
    for (std::size_t i = 0; 2 * i < kept.size(); ++i) kept[i] = kept[2 * i];
    kept.resize((kept.size() + 1) / 2);
    sample_count_ += kept.size();
  }
}

void LifeReader::add_step(Fields record) {
  constexpr std::size_t kMostSteps = 4000;
  constexpr std::int64_t kLongestNs = 1000000000000;
  auto step = struct_from<StartupStep>(record);
  step.time_us = record.integer("time_us");
  for (std::int64_t* ns : {&step.duration_ns, &step.interpreted_ns, &step.runnable_ns})
    *ns = std::clamp<std::int64_t>(*ns, 0, kLongestNs);
  std::vector<StartupStep>& steps = life_->startup;
  if (steps.size() == kMostSteps || (!steps.empty() && steps.back().duration_ns > kLongestNs)) return;
  if (steps.empty() || !steps.back().extend(step)) steps.push_back(std::move(step));
}

void LifeReader::add_end(Fields record) {
  const std::string_view how = record.text("how");
  life_->end = how == "crash" ? JvmLife::End::Crash
                              : (how == "out_of_memory" ? JvmLife::End::OutOfMemory : JvmLife::End::Exit);

  CrashReader report;
  for (const std::string& line : split(record.text("report"), '\n')) report.take(line);
  life_->crash = std::move(report.life.crash);
}

void LifeReader::complete() {
  life_ = nullptr;
  places_.clear();
  std::erase_if(all, [](const JvmLife& life) { return life.last_us == 0; });
  std::ranges::stable_sort(all, {}, &JvmLife::start_us);
  std::set<JvmIdentity> restarted;
  for (auto life = all.rbegin(); life != all.rend(); ++life) {
    if (restarted.insert(life->jvm).second && life->end == JvmLife::End::Silence &&
        !is_gone(life->jvm, life->last_us))
      life->end = JvmLife::End::None;
  }
}

void LifeReader::add_early_samples(JvmLife& life) {
  const EarlySamples& samples = samples_[{life.jvm, life.start_us}];
  const std::int64_t late_us = life.start_us + std::min(life.last_us - life.start_us, kStartupUs) / 10 * 9;
  for (const auto& [tid, seen] : samples.workers) {
    if (seen.second >= late_us) life.working_since_us = std::min(life.working_since_us, seen.first);
  }
  const std::span<const StartupStep> steps = steps_to_steady_state(life);
  if (steps.empty()) return;
  std::vector<CountedStack> stacks;
  for (const auto& [time_us, stack] : samples.of_main) {
    if (time_us < steps.back().end_us()) stacks.push_back(stack);
  }
  life.hot_spot = hot_spot_of(tree_, stacks);
  life.hot_spot_caller = foreign_caller_of(tree_, life.hot_spot, stacks);
}

}  // namespace jstk
