# What `cuconform fuzz` plays for the seeds 1 to 4.
format: 1
cases:
  - id: fuzz.seed-1
    <<: &random
      requirement: Random threads and processes on two devices keep their data, and get the limit and no more.
      kind: driver
      program: driver/plays.c
      routes: [resolver]
      one_profile: true
      fills: true
      exclusive: true
      devices: {order: [0, 1]}
      steps: {play: []}
    options:
      moves: >-
        other 1 take 7 async 4; main 1 take 6 plain 6; child 0 kill 0; thread 1 take 0 plain 5;
        thread 0 take 3 plain 1; other 0 take 2 plain 6; other 0 take 4 plain 7; other 0 free 7;
        other 1 launch 2; child 0 take 7 pool 7; other 0 free 7; child 1 free 2;
        main 0 read 3; child 1 free 4; thread 0 free 6; child 0 take 6 plain 3;
        main 0 take 7 pool 2; thread 0 take 4 pool 1; main 0 free 7; child 0 free 4;
        thread 0 take 4 plain 5; thread 0 read 4; other 1 take 1 plain 4; thread 0 launch 1;
        child 0 exit 0; thread 1 free 6; other 0 read 0; child 1 launch 0;
        thread 0 free 4; child 0 take 2 async 1

  - id: fuzz.seed-2
    <<: *random
    options:
      moves: >-
        thread 1 take 4 array-2d 6; thread 0 take 6 plain 5; child 1 take 0 plain 4; other 1 take 2 plain 3;
        thread 1 take 5 plain 7; other 1 launch 5; other 1 read 6; thread 0 read 4;
        child 0 take 7 array-2d 6; other 0 take 3 plain 5; child 0 launch 4; other 1 read 3;
        main 1 free 0; main 1 take 0 array-2d 1; thread 1 free 3; main 0 free 0;
        thread 1 take 0 plain 1; main 1 launch 5; thread 1 read 0; thread 1 free 0;
        other 0 exit 0; child 0 read 2; main 1 take 1 plain 5; other 0 free 5;
        child 1 read 4; thread 1 free 4; thread 1 free 7; child 0 exit 0;
        child 1 launch 6; main 1 take 0 plain 5

  - id: fuzz.seed-3
    <<: *random
    options:
      moves: >-
        other 1 take 0 per-thread 2; other 0 take 6 per-thread 7; other 1 take 1 async 1; child 1 take 4 array-2d 6;
        other 0 take 7 per-thread 1; thread 0 take 3 array-2d 7; child 0 launch 6; other 1 take 5 async 6;
        thread 1 free 1; child 1 take 1 async 4; main 1 read 1; main 1 read 6;
        main 1 launch 6; child 0 exit 0; thread 0 launch 4; main 1 launch 5;
        other 0 read 7; main 1 free 6; other 0 kill 0; main 0 take 2 array-2d 4;
        child 0 exit 0; child 1 launch 7; child 1 free 5; child 1 read 4;
        main 1 free 4; child 1 take 5 async 6; main 1 launch 5; thread 0 free 2;
        thread 0 take 4 per-thread 5; thread 1 take 2 async 1

  - id: fuzz.seed-4
    <<: *random
    options:
      moves: >-
        other 0 exit 0; thread 1 take 4 pool 2; main 1 free 4; child 1 take 1 plain 2;
        thread 1 take 7 plain 7; child 1 take 4 plain 2; other 0 read 4; thread 1 free 4;
        other 1 launch 7; thread 1 take 6 pool 3; thread 1 launch 6; thread 1 free 1;
        child 1 take 1 pool 4; main 1 take 5 pool 6; child 1 launch 5; thread 0 launch 1;
        other 1 take 2 per-thread 3; main 1 take 0 pool 3; main 0 take 3 per-thread 1; main 1 free 2;
        other 1 free 5; child 0 read 3; other 0 free 7; other 1 free 6;
        main 1 take 4 per-thread 7; thread 0 free 4; child 1 take 6 per-thread 4; thread 1 take 5 plain 3;
        other 1 take 4 pool 1; child 1 read 0

  - id: fuzz.sequences
    requirement: Random sequences of calls, on two threads and in several contexts, get the answers that they get with no hook.
    fix: Look at what the hook does by other means, remembers or reuses. `cuconform fuzz` shrinks such a sequence to a few calls.
    kind: calls
    seeds: [1, 40]
    one_profile: true
    devices: {order: [0, 1]}
