#!/bin/sh
# Called like ssh, it runs a command on one of the task's hosts through the scheduler.
exec "${FERRY_PROGRAM:?}" _reach "${0%/software/*}" "$@"
