// Objects that take long to set up, and that a program should make once and keep.
#pragma once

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

}  // namespace jstk
