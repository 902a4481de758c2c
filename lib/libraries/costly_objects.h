// Objects that take long to set up or to find, and that a program should make once and keep.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace jstk {

// The one that this method sets up, or null. The method's name begins with that of its class.
inline const char* costly_object_of(std::string_view method) {
  constexpr std::array<std::pair<std::string_view, const char*>, 8> kSetUp = {{
      {".jackson.databind.ObjectMapper.<init>", "ObjectMapper"},
      {".jackson.databind.SerializerProvider._createAndCache", "ObjectMapper"},
      {".jackson.databind.deser.DeserializerCache._createAndCache", "ObjectMapper"},
      {".gson.internal.bind.ReflectiveTypeAdapterFactory.create", "Gson"},
      {".xml.bind.JAXBContext.newInstance", "JAXBContext"},
      {"javax.xml.parsers.DocumentBuilderFactory.newInstance", "DocumentBuilderFactory"},
      {"javax.xml.transform.TransformerFactory.newInstance", "TransformerFactory"},
      {"javax.net.ssl.SSLContext.init", "SSLContext"},
  }};
  for (const auto& [part, object] : kSetUp) {
    if (method.find(part) != std::string_view::npos) return object;
  }
  return nullptr;
}

// A class loader remembers no miss, so each one searches anew. None of these defines a class of the program.
inline bool searches_class_path(std::string_view method) {
  constexpr std::array<std::string_view, 4> kSearch = {
      ".URLClassPath.getResource", ".URLClassPath.findResource", "java.lang.ClassLoader.findBootstrapClass",
      "java.lang.ClassNotFoundException.<init>"};
  return std::ranges::any_of(kSearch,
                             [method](auto part) { return method.find(part) != std::string_view::npos; });
}

}  // namespace jstk
