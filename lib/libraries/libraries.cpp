#include "libraries/libraries.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/text.h"
#include "libraries/any_pool.h"
#include "libraries/async_appenders.h"
#include "libraries/dbcp.h"
#include "libraries/embedded_stores.h"
#include "libraries/hikari.h"
#include "libraries/http_client.h"
#include "libraries/jdk.h"
#include "libraries/jetty.h"
#include "libraries/netty.h"
#include "libraries/other_packages.h"
#include "libraries/tomcat.h"

namespace jstk {
namespace {

// The first that knows a method decides.
constexpr std::array kLibraries = {kJdk,    kJetty,      kNetty,          kTomcat,         kHikari,
                                   kDbcp,   kHttpClient, kAsyncAppenders, kEmbeddedStores, kOtherPackages,
                                   kAnyPool};

// Profiles ask about each of their frames, so the methods are filed by their first letter.
struct LibraryIndex {
  struct Method {
    std::string name;
    std::string class_pattern;
    MethodRole role;
  };

  LibraryIndex() {
    for (const KnownLibrary& library : kLibraries) {
      for (std::string& package : split(library.packages, ' ')) {
        if (!package.empty()) (&library == kLibraries.data() ? jdk : others).push_back(std::move(package));
      }
      for (const KnownMethods& known : library.methods) {
        for (const std::string& name : split(known.methods, ' ')) {
          for (const std::string& pattern : split(known.classes, ' '))
            methods.at(name[0] % methods.size()).push_back({name, pattern, known.role});
        }
      }
    }
  }

  std::vector<std::string> jdk;
  std::vector<std::string> others;
  std::array<std::vector<Method>, 64> methods;
};

// Never destroyed, since the agent's threads run until the process is gone.
const LibraryIndex& library_index() {
  static const auto* const index = new LibraryIndex;
  return *index;
}

bool is_in_one_of(const std::vector<std::string>& packages, std::string_view class_name) {
  return std::any_of(packages.begin(), packages.end(),
                     [&](const std::string& package) { return class_name.starts_with(package); });
}

}  // namespace

bool is_of_jdk(std::string_view class_name) { return is_in_one_of(library_index().jdk, class_name); }

bool is_of_known_library(std::string_view class_name) {
  return is_in_one_of(library_index().others, class_name);
}

// Those of RxJava and Reactor.
bool must_not_block(std::string_view thread_name) {
  const std::string_view pool = thread_name.substr(0, thread_name.find_last_not_of("0123456789") + 1);
  return pool == "RxComputationThreadPool-" || pool == "RxComputationScheduler-" || pool == "parallel-";
}

bool is_launcher(std::string_view main_class) { return is_in_one_of(split(kLaunchers, ' '), main_class); }

const ConnectionPoolReader* connection_pool_reader(std::string_view class_name) {
  for (const KnownLibrary& library : kLibraries) {
    for (const ConnectionPoolReader& reader : library.connection_pools) {
      if (class_name.ends_with(reader.class_name)) return &reader;
    }
  }
  return nullptr;
}

const ConnectionPoolReader* reader_of_connection(std::string_view class_name) {
  for (const KnownLibrary& library : kLibraries) {
    for (const ConnectionPoolReader& reader : library.connection_pools) {
      if (std::ranges::any_of(split(reader.lent_classes, ' '),
                              [&](const std::string& end) { return class_name.ends_with(end); }))
        return &reader;
    }
  }
  return nullptr;
}

MethodRole method_role(std::string_view class_name, std::string_view method) {
  if (method.empty()) return MethodRole::None;
  const auto& methods = library_index().methods;
  for (const LibraryIndex::Method& known :
       methods.at(static_cast<unsigned char>(method[0]) % methods.size())) {
    const std::string_view name = known.name;
    const bool is_named =
        name.back() == '*' ? method.starts_with(name.substr(0, name.size() - 1)) : method == name;
    if (is_named && matches_wildcard(known.class_pattern, class_name)) return known.role;
  }
  return MethodRole::None;
}

}  // namespace jstk
