// What jstk knows of one library. Each has a file here, and a row in libraries.cpp.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "hotspot/java_objects.h"
#include "model/health.h"

namespace jstk {

// What it says of a thread that a method is on its stack.
enum class MethodRole : std::uint8_t {
  None,
  // The thread waits in it.
  AwaitsWork,
  Takes,
  Puts,
  Sleeps,
  AwaitsSignal,
  AwaitsPermit,
  AwaitsLatch,
  AwaitsBarrier,
  AwaitsResult,
  AwaitsThreads,
  AwaitsProcess,
  Locks,
  Reads,
  // A file, or else a pipe or a terminal.
  ReadsFile,
  Writes,
  Connects,
  Resolves,
  // A wait inside it is for a connection of a pool, for room in the queue of an asynchronous appender, for
  // the answer to a request, or for the program's end.
  Borrows,
  Logs,
  Requests,
  AwaitsStop,
  // All that it calls is part of one task, one request, one event, or the program's start or exit.
  RunsTask,
  ServesRequest,
  RunsEventLoop,
  StartsProgram,
  Exits,
  // It empties the queue of an asynchronous appender.
  DrainsLog,
  // It matches a regular expression.
  Matches,
  // It makes a new connection.
  Opens,
  // It loads an entry of a cache, or waits for another thread that does.
  LoadsEntry,
  AwaitsEntry,
  // It waits for a row or a table that another transaction has locked.
  AwaitsTransaction,
};

// Both are lists with blanks between them. A class may have * anywhere, and a method at its end.
struct KnownMethods {
  MethodRole role;
  std::string_view classes;
  std::string_view methods;
};

// Reads one kind of connection pool from the heap.
struct ConnectionPoolReader {
  // The end of the name of a class, of which the pool is an instance.
  std::string_view class_name;
  // The same for what a thread has while it uses a connection, with blanks between them.
  std::string_view lent_classes;
  ConnectionPool (*read)(JavaObjects& objects, Address pool);
};

struct KnownLibrary {
  // How the names of its classes begin, with blanks between them.
  std::string_view packages;
  std::span<const KnownMethods> methods;
  std::span<const ConnectionPoolReader> connection_pools;
};

}  // namespace jstk
