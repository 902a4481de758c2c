// Work of the JDK and of libraries that is a mistake if a program does little else.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace jstk {

struct NeedlessWork {
  enum class Kind : std::uint8_t { SetUp, ClassPathSearch, StackWalk, HashCollision };

  Kind kind = Kind::SetUp;
  // The class of the object that is set up.
  std::string_view object = {};

  auto operator<=>(const NeedlessWork&) const = default;
};

// The method's name begins with that of its class.
inline std::optional<NeedlessWork> needless_work_of(std::string_view method) {
  using enum NeedlessWork::Kind;
  constexpr std::array<std::pair<std::string_view, NeedlessWork>, 17> kMethods = {{
      {".jackson.databind.ObjectMapper.<init>", {SetUp, "ObjectMapper"}},
      {".jackson.databind.SerializerProvider._createAndCache", {SetUp, "ObjectMapper"}},
      {".jackson.databind.deser.DeserializerCache._createAndCache", {SetUp, "ObjectMapper"}},
      {".gson.internal.bind.ReflectiveTypeAdapterFactory.create", {SetUp, "Gson"}},
      {".xml.bind.JAXBContext.newInstance", {SetUp, "JAXBContext"}},
      {"javax.xml.parsers.DocumentBuilderFactory.newInstance", {SetUp, "DocumentBuilderFactory"}},
      {"javax.xml.transform.TransformerFactory.newInstance", {SetUp, "TransformerFactory"}},
      {"javax.net.ssl.SSLContext.init", {SetUp, "SSLContext"}},
      // A class loader remembers no miss, so each one searches anew. None of these defines a class of the
      // program.
      {".URLClassPath.getResource", {ClassPathSearch}},
      {".URLClassPath.findResource", {ClassPathSearch}},
      {"java.lang.ClassLoader.findBootstrapClass", {ClassPathSearch}},
      {"java.lang.ClassNotFoundException.<init>", {ClassPathSearch}},
      {"java.lang.StackWalker.walk", {StackWalk}},
      {"java.lang.Thread.getStackTrace", {StackWalk}},
      {"java.lang.Throwable.getStackTrace", {StackWalk}},
      // A bin becomes a tree only when more than eight keys fall into it.
      {"java.util.HashMap$TreeNode.find", {HashCollision}},
      {"java.util.concurrent.ConcurrentHashMap$TreeNode.findTreeNode", {HashCollision}},
  }};
  for (const auto& [part, work] : kMethods) {
    if (method.find(part) != std::string_view::npos) return work;
  }
  return {};
}

}  // namespace jstk
