#include "util/xml_stream.hpp"

#include <expat.h>
#include <fmt/core.h>

#include "util/error.hpp"
#include "util/units.hpp"

namespace ferry {
namespace {

constexpr std::size_t kDeepest = 64;
constexpr std::size_t kLongestElement = kMiB;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace

XmlTag::XmlTag(const char* name, const char** attributes) : name_(without_prefix(name)), attributes_(attributes) {}

std::string_view XmlTag::operator[](std::string_view attribute) const {
    for (const char** pair = attributes_; *pair != nullptr; pair += 2) {
        if (without_prefix(pair[0]) == attribute) return pair[1];
    }
    return {};
}

// An exception must not pass through expat, which is C.
void XmlStream::guarded(void* self, const auto& work) {
    auto& stream = *static_cast<XmlStream*>(self);
    if (stream.thrown_) return;
    try {
        work(stream);
    } catch (...) {
        stream.thrown_ = std::current_exception();
        XML_StopParser(stream.parser_.get(), XML_FALSE);
    }
}

XmlStream::XmlStream(std::string name, Open open, Close close)
    : name_(std::move(name)),
      open_(std::move(open)),
      close_(std::move(close)),
      parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(), [](void* self, const char* tag, const char** attributes) {
        guarded(self, [&](XmlStream& stream) {
            if (++stream.depth_ > kDeepest) stream.fail(fmt::format("it is nested more than {} deep", kDeepest));
            stream.text_.clear();
            stream.since_tag_ = 0;
            stream.open_(XmlTag(tag, attributes));
        });
    });
    XML_SetEndElementHandler(parser_.get(), [](void* self, const char* tag) {
        guarded(self, [&](XmlStream& stream) {
            --stream.depth_;
            stream.close_(without_prefix(tag), stream.text_);
            stream.text_.clear();
        });
    });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int length) {
        guarded(self, [&](XmlStream& stream) { stream.text_.append(text, static_cast<std::size_t>(length)); });
    });
    XML_SetStartDoctypeDeclHandler(parser_.get(), [](void* self, const char*, const char*, const char*, int) {
        guarded(self, [](XmlStream& stream) { stream.fail("it declares a document type"); });
    });
}

void XmlStream::fail(const std::string& why) const {
    throw bad_input(fmt::format("{} cannot be read: {}", name_, why), "open it, and save it again as .xlsx or CSV");
}

void XmlStream::add(std::string_view bytes, bool is_last) {
    if (since_tag_ > kLongestElement) fail("it has a value longer than " + format_size(kLongestElement));
    since_tag_ += bytes.size();
    const auto status = XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()), is_last ? 1 : 0);
    if (thrown_) std::rethrow_exception(thrown_);
    if (status != XML_STATUS_OK) fail(XML_ErrorString(XML_GetErrorCode(parser_.get())));
}

}  // namespace ferry
