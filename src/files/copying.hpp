// Making and removing the user's own files, which, unlike ferry's records, follow the umask.
#pragma once

#include "files/file_list.hpp"
#include "util/file.hpp"

namespace ferry {

// Into an empty file. `size` is only a hint.
void copy_content(const File& source, const File& copy, Bytes size, const std::function<void()>& pulse = {});
// A writable copy with the entry's time, in place of whatever file is at `to`. False if `from` is missing.
// `pulse` is called between blocks.
bool copy_file(const std::string& from, const std::string& to, const FileEntry& entry,
               const std::function<void()>& pulse = {});
// With all that it holds. `to` must be new.
void copy_folder(const std::string& from, const std::string& to);
// A hard link in place of whatever file is at `to`. False if the file system makes none, or `from` is missing.
bool link_file(const std::string& from, const std::string& to);
void make_link(const std::string& target, const std::string& path);
void make_user_folder(const std::string& path);
void make_read_only(const std::string& path, const FileEntry& entry);
unsigned mode_for_new(const FileEntry& entry);

bool have_same_content(const std::string& one, const std::string& other);
// `fit.csv` becomes `fit.run7.csv`, then `fit.run7-2.csv`.
std::string labelled_path(const std::string& path, const std::string& label, unsigned attempt);

}  // namespace ferry
