# shellcheck shell=bash
# `./dev lint` and `./dev format`. Sourced by dev, whose helpers it uses.

# Tracked files and new ones alike, so that a file is checked before its first commit.
project_files() {
  local file
  git ls-files -z --cached --others --exclude-standard -- "$@" | while IFS= read -rd '' file; do
    [[ ! -f $file ]] || printf '%s\0' "$file"
  done
}

shell_files() {
  local file
  project_files | while IFS= read -rd '' file; do
    if [[ $file == *.sh ]] || head -n 1 "$file" | grep -qE '^#!.*[/ ](ba)?sh$'; then printf '%s\0' "$file"; fi
  done
}

lint_format() {
  need_packages clang-format-19
  project_files '*.cpp' '*.hpp' | xargs -0r clang-format-19 --dry-run -Werror
}

lint_tidy() {
  need_packages "${unit_packages[@]:?}" clang-tidy-22 python3
  project_files '*.cpp' '*.hpp' | xargs -0r "${python:?}" tools/check_type_names.py
  configure build -DFERRY_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  cmake --build build --target ferry_generated
  project_files 'src/*.cpp' 'tests/*.cpp' 'bench/*.cpp' | xargs -0r "${python:?}" tools/tidy.py build
}

lint_shell() {
  need_packages shellcheck
  shell_files | xargs -0r shellcheck --external-sources
}

lint_python() {
  need_packages flake8 mypy
  project_files '*.py' | xargs -0r "$python" -m flake8
  project_files '*.py' ':!tests/' | xargs -0r "$python" -m mypy --strict --cache-dir build/mypy
}

lint_r() {
  need_packages r-base-core r-cran-lintr r-cran-pkgload r-cran-testthat r-cran-globals
  project_files '*.R' | xargs -0r Rscript tools/lint.R
}

lint_web() {
  need_packages "${build_packages[@]:?}"
  [[ web/node_modules/.package-lock.json -nt web/package-lock.json ]] || npm --prefix web ci --ignore-scripts
  npm --prefix web run --silent lint
  npm --prefix web run --silent typecheck
}

lint() {
  local parts=("$@") part
  (($#)) || parts=(format shell python r web tidy) # the slowest last
  need_packages git
  for part in "${parts[@]}"; do
    declare -F "lint_$part" >/dev/null || bad_usage "no such part of lint: $part"
    step "Lint: $part"
    "lint_$part"
  done
}

format() {
  need_packages git clang-format-19
  project_files '*.cpp' '*.hpp' | xargs -0r clang-format-19 -i
}
