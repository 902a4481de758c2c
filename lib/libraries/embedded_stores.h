// Caches and databases inside the JVM, whose locks the JVM does not know: Guava and H2.
#pragma once

#include <array>

#include "libraries/library.h"

namespace jstk {

inline constexpr auto kEmbeddedStoreMethods = std::to_array<KnownMethods>({
    {MethodRole::LoadsEntry, "*.common.cache.LocalCache$LoadingValueReference", "loadFuture"},
    {MethodRole::AwaitsEntry, "*.common.cache.LocalCache$Segment", "waitForLoadingValue"},
    {MethodRole::AwaitsTransaction, "org.h2.mvstore.tx.Transaction", "waitFor"},
});

inline constexpr KnownLibrary kEmbeddedStores{"", kEmbeddedStoreMethods};

}  // namespace jstk
