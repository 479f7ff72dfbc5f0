#!/bin/busybox sh
# shellcheck shell=dash
# The emulated machine's only process. The first serial port is its log, and the second takes the
# reports to the host.
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
# shellcheck source=/dev/null
. /environment

for program in /programs/*; do
  name=${program##*/}
  if "$program" --gtest_color=no --gtest_brief=1 --gtest_output="xml:/reports/$name.xml" >/log 2>&1
  then
    echo "$name: $(grep '^\[ ' /log | tail -n 3 | grep -v ===== | xargs)"
    touch "/reports/$name.passed"
  else
    echo "$name: FAILED with status $?"
    tail -n 60 /log
  fi
done

stty -F /dev/ttyS1 raw 115200
tar -czf /dev/ttyS1 -C /reports .
# Setting a port waits for its output to drain.
stty -F /dev/ttyS1 raw
stty sane
reboot -f
