// What the readers of Grid Engine's XML have in common.
#pragma once

#include <pugixml.hpp>

#include "scheduler/gridengine/replies.hpp"

namespace ferry::gridengine {

// False unless it is whole. A site's notice may come before `root`. Names are taken as bytes, since they need not be
// UTF-8.
inline bool load_xml(std::string_view xml, std::string_view root, pugi::xml_document& into) {
    xml.remove_prefix(std::min(xml.find(root), xml.size()));
    return into.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
}

// Of a child such as `<hostvalue name="mem_total">`.
inline std::string_view named(pugi::xml_node parent, const char* kind, const std::string& name) {
    return parent.find_child_by_attribute(kind, "name", name.c_str()).child_value();
}

// Of a `job_list`. `is_unheard` if its queue's node has stopped answering.
void set_state(pugi::xml_node entry, bool is_unheard, Job& job);

}  // namespace ferry::gridengine
