# shellcheck shell=bash
# Starts sshd, and writes the client's side of it: a key, a config and a source of one-time codes.

dir=${state:?}/spool/ssh
otp_secret=3132333435363738393031323334353637383930 # the RFC 4226 test secret

mkdir -p "$dir" /run/sshd
ssh-keygen -q -t ed25519 -N '' -f "$dir/host_key"
ssh-keygen -q -t ed25519 -N '' -f "$dir/key"
echo "testbed $(<"$dir/host_key.pub")" >"$dir/known_hosts"
for user in alice bob; do
  install -d -m 700 -o $user -g $user "$state/home/$user/.ssh"
  install -m 600 -o $user -g $user "$dir/key.pub" "$state/home/$user/.ssh/authorized_keys"
  echo "HOTP $user - $otp_secret" >>"$dir/users.oath"
done
for line in {1..40}; do
  echo "Notice $line: authorised use only. Multifactor authentication is required."
done >/etc/ssh/banner

cat >"$dir/config" <<END
Host cluster
  Port ${key_port:?}
Host cluster-otp
  Port ${otp_port:?}
Host cluster cluster-otp
  HostName 127.0.0.1
  User alice
  IdentityFile "$dir/key"
  IdentitiesOnly yes
  HostKeyAlias testbed
  UserKnownHostsFile "$dir/known_hosts"
END

install /dev/stdin "$dir/askpass" <<END
#!/bin/sh
# Prints the next one-time code of the user named in the prompt (default alice); logs each call.
echo "\$1" >>"$state/log/askpass.log"
case \$1 in *bob*) user=bob ;; *) user=alice ;; esac
oathtool -c "\$(awk -v u=\$user '\$2 == u {print \$5 + 1}' "$dir/users.oath")" $otp_secret
END

/usr/sbin/sshd -E /var/log/sshd.log
