// XML that is too large to hold as a tree, an element at a time. Names come without their namespace's prefix.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>

struct XML_ParserStruct;  // NOLINT(readability-identifier-naming): expat's

namespace ferry {

class XmlTag {
public:
    XmlTag(const char* name, const char** attributes);
    [[nodiscard]] std::string_view name() const { return name_; }
    // Empty if it has none.
    std::string_view operator[](std::string_view attribute) const;

private:
    std::string_view name_;
    const char** attributes_;
};

class XmlStream {
public:
    using Open = std::function<void(const XmlTag&)>;
    // `text` is what stands since the last tag.
    using Close = std::function<void(std::string_view name, std::string_view text)>;

    XmlStream(std::string name, Open open, Close close);
    XmlStream(const XmlStream&) = delete;
    XmlStream& operator=(const XmlStream&) = delete;
    ~XmlStream() = default;

    void add(std::string_view bytes, bool is_last = false);

private:
    static void guarded(void* self, const auto& work);
    [[noreturn]] void fail(const std::string& why) const;

    std::string name_;
    Open open_;
    Close close_;
    std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
    std::string text_;
    std::size_t depth_ = 0;
    std::size_t since_tag_ = 0;
    std::exception_ptr thrown_;
};

}  // namespace ferry
