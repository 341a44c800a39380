// Every interval and threshold that ferry's decisions rest on. What differs by site is in model/site.hpp.
#pragma once

#include "util/units.hpp"

namespace ferry::tunable {

// With nothing typed or known, on a cluster.
constexpr Bytes kGuessedMemory = 4 * kGiB;
constexpr Bytes kGuessedRankMemory = kGiB;
constexpr Seconds kGuessedTime = 3 * kHour;
constexpr double kGuessCeiling = 4;  // a guess doubles at most twice

// Packing.
constexpr unsigned kFirstWorkers = 10;  // while no task time is known
constexpr unsigned kTimesToTrust = 3;
constexpr unsigned kWidestWorker = 8;        // slots, where the job limit calls for more than one
constexpr double kTimeSlack = 1.25;          // tasks vary
constexpr Seconds kJobMargin = kMinute;      // for a job to start and to leave
constexpr Seconds kLongestChosenJob = kDay;  // beyond this, a chain of jobs starts sooner
constexpr Bytes kWorkerHeadroom = 64 * kMiB;
constexpr double kWorthGrowing = 0.1;    // of the present workers: fewer are not worth a submission
constexpr double kBudgetForJobs = 0.97;  // the rest covers closing jobs, and the scheduler's rounding
constexpr unsigned kSpareJobs = 2;       // room under the job limit for a closer and its successor
constexpr unsigned kSpareRounds = 2;     // where jobs cannot submit jobs

// Where address space is limited: libraries, thread stacks and allocators map far more than they touch.
constexpr double kVirtualFactor = 1.25;
constexpr Bytes kVirtualPerCore = 512 * kMiB;
constexpr Bytes kVirtualPerWorker = 256 * kMiB;

// Ranges.
constexpr Seconds kShortestLocalRange = 0.1;  // a claim costs two syncs and a link
constexpr Seconds kShortestRange = 0.5;
constexpr unsigned kRangeGrowth = 8;   // times what the worker has finished so far
constexpr Seconds kLeastPatience = 1;  // before a late range is handed back

// A task earns strikes when its worker dies under it: many for a crash, one for a polite stop.
constexpr unsigned kCrashStrikes = 3;
constexpr unsigned kStrikesToRunAlone = 6;
constexpr unsigned kStrikesToFail = 9;

// Learning from failures.
constexpr unsigned kOutgrownToRaise = 3;
constexpr unsigned kFaultsToAvoidHost = 5;
constexpr unsigned kFaultsToStopEarly = 10;
constexpr unsigned kSmallRun = 20;  // tasks; not worth stopping early
constexpr unsigned kBarrenRounds = 3;

// Checkpoints.
constexpr int kPausedStatus = 85;  // as in HTCondor
constexpr unsigned kStallsToFail = 2;
constexpr unsigned kDmtcpSlipsToFail = 8;  // they are races, and no fault of the task
constexpr unsigned kMostTimeLimits = 100;  // an endless loop saves something new every time
constexpr Seconds kShortestWarning = kMinute;
constexpr Seconds kLongestWarning = 15 * kMinute;
constexpr Seconds kSaveInterval = 10 * kMinute;
constexpr Seconds kImageInterval = kHour;

// What to ask for, over what was measured.
constexpr double kMemoryMargin = 1.15;
constexpr Bytes kLeastMemoryMargin = 4 * kMiB;
constexpr double kTimeMargin = 1.5;
constexpr Seconds kLeastTimeMargin = 10;
constexpr double kIdleCoreShare = 0.3;  // a core that is used less is not worth asking for
constexpr Bytes kLeastRememberedMemory = 256 * kMiB;
constexpr Seconds kLeastRememberedTime = 10 * kMinute;

// Trials.
constexpr unsigned kUsualSamples = 6;
constexpr unsigned kMostUsualSamples = 12;
constexpr Seconds kTrialTime = 5 * kMinute;
constexpr unsigned kTrialCores = 4;

// Workers.
constexpr Seconds kLeaveMargin = 20;  // at most; a tenth of a short job
// How much less than its limit a task may get, and still be said to have run out of time.
constexpr Seconds kMostTimeForgone = 3 * kMinute;
constexpr double kShareForgone = 0.15;
constexpr Seconds kSyncInterval = 10;
constexpr Seconds kLocalLookInterval = 1;  // at the claim log, for a stop or a raised limit
constexpr Seconds kLookInterval = 5;
constexpr Seconds kLocalAddedInterval = 0.01;  // the same, where tasks may be added
constexpr Seconds kAddedInterval = 0.25;
constexpr double kWorkersPerLook = 10;  // with more, each looks less often, to spare the file system
constexpr Seconds kKillGrace = 2;       // between asking a task to end and ending it
constexpr Seconds kOutputLinger = 1;    // for what a finished task left in the background, such as a `tee`
constexpr Seconds kSignalDoubt = 0.3;   // a scheduler may signal a task just before it signals the worker

// Repair.
constexpr Seconds kDoubtInterval = 5;          // between listings while a job is in doubt
constexpr double kPollsBetweenRollCalls = 10;  // by all of a run's workers together
constexpr double kPollsUnheard = 10;           // before a silent node is taken for dead
constexpr Seconds kFinishGrace = 15;           // the winner of the end has this long before others step in
constexpr Seconds kCloserPatience = 10 * kMinute;
constexpr Seconds kVisibilityPatience = 3 * kMinute;  // beyond the cache time, for an entry known to exist

}  // namespace ferry::tunable
