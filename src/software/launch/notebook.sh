#!/bin/bash
# notebook.sh jupyter|rstudio
# Serves the current folder on FERRY_NOTEBOOK_HOST and _PORT to whoever has FERRY_NOTEBOOK_SECRET.
# What is still set when the server starts is named ferry_*, or it could replace one of the user's variables.
set -e
ferry_host=${FERRY_NOTEBOOK_HOST:?} ferry_port=${FERRY_NOTEBOOK_PORT:?} ferry_private=${FERRY_NOTEBOOK_FOLDER:?}

fail() {
  echo "$*" >&2
  exit 127
}

write() { # MODE FILE; the user's own umask must hold for what they save
  (umask 077 && mkdir -p "${2%/*}" && cat >"$2" && chmod "$1" "$2")
}

add_r_kernel() {
  local r check='q(status = !nzchar(system.file(package = "IRkernel")))'
  if ! r=$(type -P R) || ! "$r" --slave -e "$check" >/dev/null; then
    echo "Jupyter will have no R kernel: that needs R and its package IRkernel." >&2
    return
  fi </dev/null
  r=${r//\\/\\\\}
  write 600 "$ferry_private/data/kernels/ir/kernel.json" <<END
{"argv": ["${r//\"/\\\"}", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"],
 "display_name": "R", "language": "R"}
END
  export JUPYTER_PATH=$ferry_private/data${JUPYTER_PATH:+:$JUPYTER_PATH}
}

# Each generation of Jupyter reads other files and other sections. The user's may use any, so all are set.
configure_jupyter() {
  local name
  for name in jupyter{,_server,_notebook,_lab}; do
    write 600 "$ferry_private/config/${name}_config.py" <<'END'
import logging, os

with open(os.path.join(os.environ["FERRY_NOTEBOOK_FOLDER"], "secret")) as file:
    secret = file.read()

def make_record(*args, make=logging.getLogRecordFactory(), **options):
    record = make(*args, **options)  # some versions log each request's address, token and all
    if secret in str(record.msg) + str(record.args):
        record.msg, record.args = record.getMessage().replace(secret, "..."), ()
    if "from NotebookApp to" in str(record.msg) or "in both NotebookApp and" in str(record.msg):
        record.levelno = logging.DEBUG  # complaints about this file
    return record

logging.setLogRecordFactory(make_record)

# Not on the command line, which the user's NotebookApp settings would override in the newer servers.
for app in c.NotebookApp, c.ServerApp:
    app.update(ip=os.environ["FERRY_NOTEBOOK_HOST"], port=int(os.environ["FERRY_NOTEBOOK_PORT"]),
               port_retries=0, open_browser=False, allow_root=True)
    app.update(token=secret, password="", password_required=False, base_url="/", certfile="", keyfile="",
               sock="", quit_button=True)
c.NotebookApp.notebook_dir = c.ServerApp.root_dir = os.getcwd()
c.IdentityProvider.token = c.PasswordIdentityProvider.token = secret
c.PasswordIdentityProvider.update(hashed_password="", password_required=False)
END
  done
  export JUPYTER_CONFIG_PATH=$ferry_private/config${JUPYTER_CONFIG_PATH:+:$JUPYTER_CONFIG_PATH}
  export JUPYTER_RUNTIME_DIR=$ferry_private/runtime
}

serve_jupyter() {
  local ferry_name ferry_program=()
  for ferry_name in jupyter-lab:jupyterlab jupyter-notebook:notebook; do
    if command -v "${ferry_name%:*}" >/dev/null; then
      ferry_program=("${ferry_name%:*}")
    elif (cd / && python3 -c "import ${ferry_name#*:}") 2>/dev/null; then # pip's programs are often not on PATH
      ferry_program=(python3 -m "${ferry_name#*:}")
    fi
    ((${#ferry_program[@]} == 0)) || break
  done
  ((${#ferry_program[@]})) || fail "There is neither JupyterLab nor Jupyter Notebook here."
  add_r_kernel
  configure_jupyter
  exec "${ferry_program[@]}" --no-browser
}

configure_rstudio() { # RSERVER
  # rserver gives this the user's name, and the password on its input.
  write 700 "$ferry_private/check-password" <<END
#!/bin/bash
IFS= read -r password
[[ \$1 == $(printf %q "$(id -un)") && -n \$password && \$password == "\$(<$(printf %q "$ferry_private/secret"))" ]]
END
  # rserver starts a session with next to no environment, but with the libraries that R needs.
  write 700 "$ferry_private/rsession" <<END
#!/bin/bash
$(unset LD_LIBRARY_PATH && export -p)
PATH=\$PATH:$(printf %q "$(dirname "$(realpath "$1")")")
cd $(printf %q "$PWD") && exec rsession "\$@"
END
  printf '%s\n' session-timeout-minutes=0 "session-default-working-dir=$PWD" |
    write 600 "$ferry_private/rsession.conf"
  printf '%s\n' provider=sqlite "directory=$ferry_private/database" | write 600 "$ferry_private/database.conf"
  od -An -N32 -tx1 /dev/urandom | tr -d ' \n' | write 600 "$ferry_private/cookie-key"
}

serve_rstudio() {
  local ferry_rserver ferry_r
  ferry_rserver=$(PATH=$PATH:/usr/lib/rstudio-server/bin type -P rserver) ||
    fail "There is no RStudio Server here."
  ferry_r=$(type -P R) || fail "RStudio needs R, and there is none here."
  export RSTUDIO_DATA_HOME=$ferry_private/sessions RS_LOGGER_TYPE=stderr RS_LOG_DIR=$ferry_private/log
  configure_rstudio "$ferry_rserver"
  (umask 077 && mkdir -p "$ferry_private"/{server,database,sessions,log})
  # The server's sockets go in its folder, and a socket's path has at most 107 bytes.
  ferry_short=$(mktemp -d /tmp/ferry.XXXXXX)
  trap 'rm -r "$ferry_short"' EXIT
  ln -s "$ferry_private/server" "$ferry_short/data"
  # Without root, rserver asks for no password unless it is told to.
  "$ferry_rserver" --auth-none=0 --auth-pam-helper-path="$ferry_private/check-password" \
    --auth-minimum-user-id="$(id -u)" --auth-timeout-minutes=0 \
    --secure-cookie-key-file="$ferry_private/cookie-key" \
    --www-address="$ferry_host" --www-port="$ferry_port" --server-user="$(id -un)" --server-daemonize=0 \
    --server-set-umask=0 --server-data-dir="$ferry_short/data" --server-pid-file="$ferry_private/rserver.pid" \
    --database-config-file="$ferry_private/database.conf" --rsession-config-file="$ferry_private/rsession.conf" \
    --rsession-path="$ferry_private/rsession" --rsession-which-r="$ferry_r" \
    ${LD_LIBRARY_PATH:+"--rsession-ld-library-path=$LD_LIBRARY_PATH"} &
  trap 'kill $!' HUP INT TERM
  wait $!
}

printf %s "${FERRY_NOTEBOOK_SECRET:?}" | write 600 "$ferry_private/secret"
unset FERRY_NOTEBOOK_SECRET # or a notebook that prints its environment would keep it
case ${1:-} in
  jupyter | rstudio) "serve_$1" ;;
  *) fail "usage: notebook.sh jupyter|rstudio" ;;
esac
