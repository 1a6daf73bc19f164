CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO _sqlite_migrations VALUES (1, 'chat', 'create_tables', '2026-12-25 14:55:04.915729+00:00');
INSERT INTO _sqlite_migrations VALUES (2, 'desk', 'create_tables', '2026-12-25 14:55:06.005479+00:00');
CREATE TABLE chat_conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    asker TEXT NOT NULL,
    url TEXT NOT NULL,
    direct INTEGER NOT NULL,
    shadow INTEGER NOT NULL,
    state TEXT NOT NULL,
    title TEXT NOT NULL,
    action TEXT NOT NULL,
    cause TEXT,
    confidence REAL NOT NULL,
    reply TEXT NOT NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL
);
INSERT INTO chat_conversations VALUES (1, 'slack', 'T0GPUS', 'C0HELP', '', 'U0ANN', 'http://127.0.0.1:40481/archives/C0HELP/p1798210504989485', 0, 0, 'open', 'Why does my RTX 5090 fail? I use nvcc 12.9, -gencode arch=compute_89,code=sm_89 and get CUDA error: no kernel image is a', 'answer', 'arch-mismatch', 9.97055359411334829466e-01, '**This build has no code for your GPU.** Your RTX 5090 is compute capability 12.0, and the build holds only `sm_89`, with no PTX to fall back on.
```
Why does my RTX 5090 fail? I use nvcc 12.9, -gencode arch=compute_89,code=sm_89 and get CUDA error: no kernel image is available for execution on the device
```
Build again with this nvcc flag:
```
-gencode arch=compute_120,code=sm_120
```
To confirm, `cuobjdump --list-elf` on the result should list `sm_120`. If it does not, the project sets its own targets: look in its build files for `compute_`, or for an option such as `CUDA_ARCH`. If it does and the error stays, a library that it loads lacks that target.', 1.79821050544245529178e+09, 1.79821050544245529178e+09);
INSERT INTO chat_conversations VALUES (2, 'slack', 'T0GPUS', 'C0HELP', '', 'U0BOB', 'http://127.0.0.1:40481/archives/C0HELP/p1798210505457284', 0, 0, 'solved', 'Training fails, any ideas?', 'answer', 'out-of-memory', 9.79110030401109776576e-01, '**The GPU has run out of memory.**
```
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB
```
- Halve the batch size (gradient accumulation makes up for it), or shrink the inputs.
- Use mixed precision and gradient checkpointing; for a large model, LoRA on quantised weights, offloading, or sharding over several GPUs.
- If use grows with each step, keep `loss.item()` and not `loss`, and validate under `torch.no_grad()`.

Check `nvidia-smi` before the next run: another process, or an earlier run that never ended, may be holding memory too. With several GPUs, pick a free one with `CUDA_VISIBLE_DEVICES`. If it still does not fit, the job needs a card with more memory.

See the pinned post on memory.', 1798210505.51354, 1.79821050553030729293e+09);
INSERT INTO chat_conversations VALUES (3, 'slack', 'T0GPUS', 'C0OTHER', '', 'U0CAT', 'http://127.0.0.1:40481/archives/C0OTHER/p1798210505539999', 0, 1, 'open', 'ImportError: libcudart.so.12: cannot open shared object file: No such file or directory. Why?', 'answer', 'missing-library', 9.98021878569329112806e-01, '**`libcudart.so.12` cannot be loaded.** It belongs to **CUDA 12**, which is not installed or not on the search path. Another version, even a newer one, will not do.
```
ImportError: libcudart.so.12: cannot open shared object file: No such file or directory. Why?
```
1. Look for it with `find /usr /opt ~ -iname ''libcudart.so.12*''`; pip keeps its copies in `site-packages/nvidia`.
2. If it is absent, install CUDA 12 from developer.nvidia.com. Versions can sit side by side; leave out the installer''s driver.
3. Add its folder: `export LD_LIBRARY_PATH=FOLDER:$LD_LIBRARY_PATH` (often `/usr/local/cuda/lib64`, but use the one that step 1 finds).

Or install a build of the package that was made for the CUDA version you have, or rebuild it from clean. If the file is on the path and still fails, it lacks a library of its own: `ldd` on it shows which.', 1.79821050561103343962e+09, 1.79821050561103343962e+09);
CREATE TABLE chat_messages (
    conversation INTEGER NOT NULL REFERENCES chat_conversations (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    thread TEXT NOT NULL,
    turn TEXT NOT NULL,
    text TEXT NOT NULL,
    from_picture INTEGER NOT NULL,
    addressed INTEGER NOT NULL,
    note TEXT NOT NULL,
    created_at REAL NOT NULL,
    PRIMARY KEY (id, conversation)
);
INSERT INTO chat_messages VALUES (1, '1798210504.989485', '', '1798210504.989485', 'Why does my RTX 5090 fail? I use nvcc 12.9, -gencode arch=compute_89,code=sm_89 and get CUDA error: no kernel image is available for execution on the device', 0, 0, '', 1.79821050498948502545e+09);
INSERT INTO chat_messages VALUES (2, '1798210505.457284', '', '1798210505.457284', 'Training fails, any ideas?
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB', 0, 0, '', 1.79821050545728397364e+09);
INSERT INTO chat_messages VALUES (3, '1798210505.539999', '', '1798210505.539999', 'ImportError: libcudart.so.12: cannot open shared object file: No such file or directory. Why?', 0, 0, '', 1.79821050553999900812e+09);
CREATE TABLE chat_feedback (
    conversation INTEGER NOT NULL REFERENCES chat_conversations (id) ON DELETE CASCADE,
    cause TEXT NOT NULL,
    verdict TEXT NOT NULL,
    created_at REAL NOT NULL,
    PRIMARY KEY (conversation, cause)
);
INSERT INTO chat_feedback VALUES (2, 'out-of-memory', 'solved', 1.79821050553153514864e+09);
CREATE TABLE chat_inbox (
    platform TEXT NOT NULL,
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    revision REAL NOT NULL,
    author TEXT,
    message TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    created_at REAL NOT NULL,
    PRIMARY KEY (id, channel, platform)
);
INSERT INTO chat_inbox VALUES ('slack', 'C0HELP', '1798210504.989485', 0.0, NULL, NULL, 0, 1.79821050499082660681e+09);
INSERT INTO chat_inbox VALUES ('slack', 'C0HELP', '1798210505.457284', 0.0, NULL, NULL, 0, 1.79821050545888352391e+09);
INSERT INTO chat_inbox VALUES ('slack', 'C0OTHER', '1798210505.539999', 0.0, NULL, NULL, 0, 1798210505.54096);
INSERT INTO chat_inbox VALUES ('slack', 'C0HELP', '1798210505.622062', 0.0, 'U0DAN', '{"place": {"platform": "slack", "server": "T0GPUS", "channel": "C0HELP", "thread": ""}, "id": "1798210505.622062", "author": "U0DAN", "text": "Training fails, any ideas?\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB", "created_at": 1798210505.6220767, "revision": 0, "url": "", "attachments": [], "direct": false, "addressed": false, "reply_to": "", "mentions": [], "thread_owner": "", "in_forum": false, "read": false, "from_picture": 0, "note": "", "log_unread": false}', 0, 1.79821050562235522267e+09);
INSERT INTO chat_inbox VALUES ('slack', 'C0HELP', '1798210505.623147', 9e999, NULL, NULL, 0, 1.79821050562327075005e+09);
CREATE TABLE chat_posts (
    key TEXT PRIMARY KEY,
    conversation INTEGER REFERENCES chat_conversations (id) ON DELETE SET NULL,
    slot TEXT NOT NULL,
    platform TEXT NOT NULL,
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread TEXT NOT NULL,
    reply_to TEXT NOT NULL,
    wanted TEXT,
    shown TEXT,
    state TEXT NOT NULL,
    message_id TEXT,
    created_at REAL NOT NULL
);
INSERT INTO chat_posts VALUES ('9c4e8dc5f2f58734e76f', 1, '1798210504.989485', 'slack', 'T0GPUS', 'C0HELP', '', '1798210504.989485', '{"text": "**This build has no code for your GPU.** Your RTX 5090 is compute capability 12.0, and the build holds only `sm_89`, with no PTX to fall back on.\n```\nWhy does my RTX 5090 fail? I use nvcc 12.9, -gencode arch=compute_89,code=sm_89 and get CUDA error: no kernel image is available for execution on the device\n```\nBuild again with this nvcc flag:\n```\n-gencode arch=compute_120,code=sm_120\n```\nTo confirm, `cuobjdump --list-elf` on the result should list `sm_120`. If it does not, the project sets its own targets: look in its build files for `compute_`, or for an option such as `CUDA_ARCH`. If it does and the error stays, a library that it loads lacks that target.", "buttons": ["solved", "not-it", "script", "dismiss"], "footer": "", "link": "", "cause": "arch-mismatch", "solved": false, "settled": false}', '{"text": "**This build has no code for your GPU.** Your RTX 5090 is compute capability 12.0, and the build holds only `sm_89`, with no PTX to fall back on.\n```\nWhy does my RTX 5090 fail? I use nvcc 12.9, -gencode arch=compute_89,code=sm_89 and get CUDA error: no kernel image is available for execution on the device\n```\nBuild again with this nvcc flag:\n```\n-gencode arch=compute_120,code=sm_120\n```\nTo confirm, `cuobjdump --list-elf` on the result should list `sm_120`. If it does not, the project sets its own targets: look in its build files for `compute_`, or for an option such as `CUDA_ARCH`. If it does and the error stays, a library that it loads lacks that target.", "buttons": ["solved", "not-it", "script", "dismiss"], "footer": "", "link": "", "cause": "arch-mismatch", "solved": false, "settled": false}', 'done', '1798210505.452612', 1.79821050544355893127e+09);
INSERT INTO chat_posts VALUES ('c061a5e4522286691c44', 2, '1798210505.457284', 'slack', 'T0GPUS', 'C0HELP', '', '1798210505.457284', '{"text": "**The GPU has run out of memory.**\n```\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB\n```\n- Halve the batch size (gradient accumulation makes up for it), or shrink the inputs.\n- Use mixed precision and gradient checkpointing; for a large model, LoRA on quantised weights, offloading, or sharding over several GPUs.\n- If use grows with each step, keep `loss.item()` and not `loss`, and validate under `torch.no_grad()`.\n\nCheck `nvidia-smi` before the next run: another process, or an earlier run that never ended, may be holding memory too. With several GPUs, pick a free one with `CUDA_VISIBLE_DEVICES`. If it still does not fit, the job needs a card with more memory.\n\nSee the pinned post on memory.", "buttons": [], "footer": "Marked as solved.", "link": "", "cause": "out-of-memory", "solved": true, "settled": true}', '{"text": "**The GPU has run out of memory.**\n```\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB\n```\n- Halve the batch size (gradient accumulation makes up for it), or shrink the inputs.\n- Use mixed precision and gradient checkpointing; for a large model, LoRA on quantised weights, offloading, or sharding over several GPUs.\n- If use grows with each step, keep `loss.item()` and not `loss`, and validate under `torch.no_grad()`.\n\nCheck `nvidia-smi` before the next run: another process, or an earlier run that never ended, may be holding memory too. With several GPUs, pick a free one with `CUDA_VISIBLE_DEVICES`. If it still does not fit, the job needs a card with more memory.\n\nSee the pinned post on memory.", "buttons": [], "footer": "Marked as solved.", "link": "", "cause": "out-of-memory", "solved": true, "settled": true}', 'done', '1798210505.521945', 1.79821050551422262188e+09);
INSERT INTO chat_posts VALUES ('09e3a6e7401bf4caad6b', 3, '1798210505.539999', 'slack', 'T0GPUS', 'C0STAFF', '', '', '{"text": "**`libcudart.so.12` cannot be loaded.** It belongs to **CUDA 12**, which is not installed or not on the search path. Another version, even a newer one, will not do.\n```\nImportError: libcudart.so.12: cannot open shared object file: No such file or directory. Why?\n```\n1. Look for it with `find /usr /opt ~ -iname ''libcudart.so.12*''`; pip keeps its copies in `site-packages/nvidia`.\n2. If it is absent, install CUDA 12 from developer.nvidia.com. Versions can sit side by side; leave out the installer''s driver.\n3. Add its folder: `export LD_LIBRARY_PATH=FOLDER:$LD_LIBRARY_PATH` (often `/usr/local/cuda/lib64`, but use the one that step 1 finds).\n\nOr install a build of the package that was made for the CUDA version you have, or rebuild it from clean. If the file is on the path and still fails, it lacks a library of its own: `ldd` on it shows which.", "buttons": ["solved", "not-it", "dismiss"], "footer": "Shadow draft (`missing-library`). The asker has not seen it.", "link": "http://127.0.0.1:40481/archives/C0OTHER/p1798210505539999", "cause": "missing-library", "solved": false, "settled": false}', '{"text": "**`libcudart.so.12` cannot be loaded.** It belongs to **CUDA 12**, which is not installed or not on the search path. Another version, even a newer one, will not do.\n```\nImportError: libcudart.so.12: cannot open shared object file: No such file or directory. Why?\n```\n1. Look for it with `find /usr /opt ~ -iname ''libcudart.so.12*''`; pip keeps its copies in `site-packages/nvidia`.\n2. If it is absent, install CUDA 12 from developer.nvidia.com. Versions can sit side by side; leave out the installer''s driver.\n3. Add its folder: `export LD_LIBRARY_PATH=FOLDER:$LD_LIBRARY_PATH` (often `/usr/local/cuda/lib64`, but use the one that step 1 finds).\n\nOr install a build of the package that was made for the CUDA version you have, or rebuild it from clean. If the file is on the path and still fails, it lacks a library of its own: `ldd` on it shows which.", "buttons": ["solved", "not-it", "dismiss"], "footer": "Shadow draft (`missing-library`). The asker has not seen it.", "link": "http://127.0.0.1:40481/archives/C0OTHER/p1798210505539999", "cause": "missing-library", "solved": false, "settled": false}', 'done', '1798210505.619273', 1.79821050561182641976e+09);
CREATE TABLE chat_settings (
    platform TEXT NOT NULL,
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (platform, server, channel, name)
);
INSERT INTO chat_settings VALUES ('slack', 'T0GPUS', '', 'moderators', 'C0STAFF');
INSERT INTO chat_settings VALUES ('slack', 'T0GPUS', '', 'muted:debug-flag', 'yes');
INSERT INTO chat_settings VALUES ('slack', 'T0GPUS', 'C0OTHER', 'mode', 'shadow');
CREATE TABLE desk_threads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    site TEXT NOT NULL,
    remote_id TEXT NOT NULL,
    source TEXT NOT NULL,
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    author TEXT NOT NULL,
    replies INTEGER NOT NULL,
    created_at REAL NOT NULL,
    active_at REAL NOT NULL,
    digest TEXT NOT NULL,
    revision TEXT NOT NULL DEFAULT '',
    standing TEXT NOT NULL,
    basis TEXT NOT NULL,
    action TEXT NOT NULL,
    predicted TEXT,
    confidence REAL NOT NULL,
    evidence TEXT NOT NULL,
    signature TEXT NOT NULL,
    corrected TEXT,
    decision TEXT,
    note TEXT NOT NULL DEFAULT '',
    -- These two follow from the others. They are not generated columns, which SQLite will not read from an index.
    state TEXT NOT NULL DEFAULT 'open',
    outcome TEXT NOT NULL DEFAULT 'none'
);
INSERT INTO desk_threads VALUES (1, 'github', 'org/app', '1', 'org/app', 'Issue 1', 'https://github.example/org/app/issues/1', 'asker', 0, 1798192505.0, 1798192505.0, '1069cb89c4ba8660', '[''2026-12-25T09:55:05Z'', 0, ''open'']', 'open', 'c87587e665458c7e', 'answer', 'arch-mismatch', 9.79182309675072470867e-01, 'RuntimeError: CUDA error: no kernel image is available for execution on the device', '', NULL, 'queued', '', 'queued', 'arch-mismatch');
INSERT INTO desk_threads VALUES (2, 'github', 'org/app', '2', 'org/app', 'Issue 2', 'https://github.example/org/app/issues/2', 'asker', 0, 1798188905.0, 1798188905.0, '9d7e8d1e9881f394', '[''2026-12-25T08:55:05Z'', 0, ''open'']', 'open', 'c87587e665458c7e', 'answer', 'missing-library', 0.992386192508397, 'ImportError: libcudart.so.12: cannot open shared object file: No such file or directory', '', 'library-mismatch', 'sent', '', 'sent', 'library-mismatch');
INSERT INTO desk_threads VALUES (3, 'discourse', '', '3', 'Discourse export', 'Topic 3', '', 'asker', 0, 1798192505.0, 1798192505.0, '819bed2e5af05df9', '', 'open', 'c87587e665458c7e', 'answer', 'stale-driver', 9.99381827722842452921e-01, 'CUDA driver version is insufficient for CUDA runtime version', '', NULL, NULL, '', 'open', 'stale-driver');
INSERT INTO desk_threads VALUES (4, 'discourse', '', '4', 'Discourse export', 'Topic 4', '', 'asker', 0, 1798192505.0, 1798192505.0, '6f4ac4f69406d69c', '', 'open', 'c87587e665458c7e', 'answer', 'own:missing-pack', 1.0, 'Kernel pack not found on my RTX 4090', '', NULL, 'dismissed', '', 'dismissed', 'own:missing-pack');
INSERT INTO desk_threads VALUES (5, 'discourse', '', '5', 'Discourse export', 'Topic 5', '', 'asker', 0, 1798192505.0, 1798192505.0, 'f465a72746dd5031', '', 'open', 'c87587e665458c7e', 'silent', NULL, 4.05681899022534042664e-01, '', 'CUDA error: the widget … failed to settle', NULL, NULL, '', 'open', 'none');
CREATE TABLE desk_texts (
    id INTEGER PRIMARY KEY REFERENCES desk_threads (id) ON DELETE CASCADE,
    draft TEXT NOT NULL,
    edited TEXT,
    thread TEXT NOT NULL
);
INSERT INTO desk_texts VALUES (1, '**This PyTorch has no code for your GPU.** Your RTX 5090 is compute capability 12.0.
```
RuntimeError: CUDA error: no kernel image is available for execution on the device
```
You need the `cu128` build. This replaces PyTorch 2.1 with 2.7, so compiled add-ons will need reinstalling too. The PyTorch below needs Python 3.9 to 3.13. With another Python, or a project that pins its PyTorch, make a new environment and leave the old one alone. Run this in the environment that fails:
```
python -m pip uninstall -y torch torchvision torchaudio
python -m pip install "torch==2.7.*" "torchvision==0.22.*" "torchaudio==2.7.*" --index-url https://download.pytorch.org/whl/cu128
```
To confirm: `python -c "import torch; print(torch.ones(1).cuda() + 1)"` should print a tensor. If that works and the error stays, an add-on with kernels of its own (xformers, flash-attn, custom ops) needs the same update, or a rebuild with `TORCH_CUDA_ARCH_LIST=12.0`.', 'Install the cu128 build, as a moderator wrote.', '{"id": 1, "posts": [{"text": "My RTX 5090 fails with torch 2.1.0+cu121 on Ubuntu:\nRuntimeError: CUDA error: no kernel image is available for execution on the device", "author": "asker", "created": 1798192505.0, "role": "member", "accepted": false, "id": "", "whisper": false}], "title": "Issue 1", "url": "https://github.example/org/app/issues/1", "kind": "github", "site": "org/app", "closed": false, "solved": false, "missing_posts": 0, "numbered": false}');
INSERT INTO desk_texts VALUES (2, '**Libraries from two CUDA versions are being loaded together.** Usually a system-wide CUDA library is found before the one that came with your packages.
```
ImportError: libcudart.so.12: cannot open shared object file: No such file or directory
```
Start it without the system''s copies:
```
unset LD_LIBRARY_PATH
```
If that cures it, take the CUDA folders out of that variable in your shell profile.

If the error stays, install the framework in a fresh environment, from pip or from conda but not both, with the CUDA, cuDNN and other library versions that its documentation names.', NULL, '{"id": 2, "posts": [{"text": "My app will not start:\nImportError: libcudart.so.12: cannot open shared object file: No such file or directory", "author": "asker", "created": 1798188905.0, "role": "member", "accepted": false, "id": "", "whisper": false}], "title": "Issue 2", "url": "https://github.example/org/app/issues/2", "kind": "github", "site": "org/app", "closed": false, "solved": false, "missing_posts": 0, "numbered": false}');
INSERT INTO desk_texts VALUES (3, '**Your NVIDIA driver is too old for this program.** It uses CUDA 12.4, and driver 470.57.02 goes up to CUDA 11.4.
```
CUDA driver version is insufficient for CUDA runtime version
```
Install the newest driver for your GPU (at least **550.54.14**) from nvidia.com/drivers (Windows) or your distribution''s packages (Linux), and reboot. If the present driver came from a `.run` file, run `sudo nvidia-uninstall` first. Afterwards the header of `nvidia-smi` should show CUDA 12.4 or higher.

To keep this driver, or if you cannot change it, use a build made with **CUDA 11.4** or earlier.', 'Update the driver – a moderator’s own words.', '{"id": 3, "posts": [{"text": "I built with CUDA 12.4 and nvidia-smi shows driver 470.57.02. How do I fix this?\nCUDA driver version is insufficient for CUDA runtime version", "author": "asker", "created": 1798192505.0, "role": "member", "accepted": false, "id": "3001", "whisper": false}], "title": "Topic 3", "url": "", "kind": "discourse", "site": "", "closed": false, "solved": false, "missing_posts": 0, "numbered": false}');
INSERT INTO desk_texts VALUES (4, 'Reinstall the pack for your RTX 4090.', NULL, '{"id": 4, "posts": [{"text": "Kernel pack not found on my RTX 4090", "author": "asker", "created": 1798192505.0, "role": "member", "accepted": false, "id": "4001", "whisper": false}], "title": "Topic 4", "url": "", "kind": "discourse", "site": "", "closed": false, "solved": false, "missing_posts": 0, "numbered": false}');
INSERT INTO desk_texts VALUES (5, '', NULL, '{"id": 5, "posts": [{"text": "CUDA error: the widget 3 failed to settle", "author": "asker", "created": 1798192505.0, "role": "member", "accepted": false, "id": "5001", "whisper": false}], "title": "Topic 5", "url": "", "kind": "discourse", "site": "", "closed": false, "solved": false, "missing_posts": 0, "numbered": false}');
CREATE VIRTUAL TABLE desk_search USING fts5 (text);
INSERT INTO desk_search (rowid, text) VALUES (1, 'Issue 1
My RTX 5090 fails with torch 2.1.0+cu121 on Ubuntu:
RuntimeError: CUDA error: no kernel image is available for execution on the device');
INSERT INTO desk_search (rowid, text) VALUES (2, 'Issue 2
My app will not start:
ImportError: libcudart.so.12: cannot open shared object file: No such file or directory');
INSERT INTO desk_search (rowid, text) VALUES (3, 'Topic 3
I built with CUDA 12.4 and nvidia-smi shows driver 470.57.02. How do I fix this?
CUDA driver version is insufficient for CUDA runtime version');
INSERT INTO desk_search (rowid, text) VALUES (4, 'Topic 4
Kernel pack not found on my RTX 4090');
INSERT INTO desk_search (rowid, text) VALUES (5, 'Topic 5
CUDA error: the widget 3 failed to settle');
CREATE TABLE desk_sends (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread INTEGER NOT NULL REFERENCES desk_threads (id) ON DELETE CASCADE,
    text TEXT NOT NULL,
    cause TEXT NOT NULL,
    whisper INTEGER NOT NULL,
    seen TEXT NOT NULL,
    state TEXT NOT NULL,
    due_at REAL NOT NULL,
    post_id TEXT NOT NULL DEFAULT '',
    solved INTEGER NOT NULL DEFAULT 0
);
INSERT INTO desk_sends VALUES (1, 2, '**`libcudart.so.12` cannot be loaded.** It belongs to **CUDA 12**, which is not installed or not on the search path. Another version, even a newer one, will not do.
```
ImportError: libcudart.so.12: cannot open shared object file: No such file or directory
```
1. Look for it with `find /usr /opt ~ -iname ''libcudart.so.12*''`; pip keeps its copies in `site-packages/nvidia`.
2. If it is absent, install CUDA 12 from developer.nvidia.com. Versions can sit side by side; leave out the installer''s driver.
3. Add its folder: `export LD_LIBRARY_PATH=FOLDER:$LD_LIBRARY_PATH` (often `/usr/local/cuda/lib64`, but use the one that step 1 finds).

Or install a build of the package that was made for the CUDA version you have, or rebuild it from clean. If the file is on the path and still fails, it lacks a library of its own: `ldd` on it shows which.', 'missing-library', 0, '{"askers_posts": 1, "others_posts": 0, "last_post_at": 1798188905.0, "finished": false, "predicted": "missing-library"}', 'sent', 1.7982105061918594837e+09, '77', 0);
INSERT INTO desk_sends VALUES (2, 1, 'Install the cu128 build, as a moderator wrote.', 'arch-mismatch', 0, '{"askers_posts": 1, "others_posts": 0, "last_post_at": 1798192505.0, "finished": false, "predicted": "arch-mismatch"}', 'queued', 1.79821050619242763521e+09, '', 0);
CREATE TABLE desk_chat_decisions (
    conversation INTEGER PRIMARY KEY REFERENCES chat_conversations (id) ON DELETE CASCADE,
    decision TEXT,
    corrected TEXT
);
INSERT INTO desk_chat_decisions VALUES (3, NULL, 'toolkit-not-found');
CREATE TABLE desk_syncs (list TEXT PRIMARY KEY, site TEXT NOT NULL, since REAL NOT NULL, until REAL NOT NULL);
INSERT INTO desk_syncs VALUES ('org/app', 'org/app', 0.0, 1.79821050600907731062e+09);
CREATE TABLE desk_sessions (digest TEXT PRIMARY KEY, expires_at REAL NOT NULL);
INSERT INTO desk_sessions VALUES ('eeb4e31c3fbb7205ad33c30733104d1e11017b96de6f482e270160a4db2ccb14', 1.80080250628583168979e+09);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('chat_conversations', 3);
INSERT INTO sqlite_sequence VALUES ('desk_threads', 5);
INSERT INTO sqlite_sequence VALUES ('desk_sends', 2);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX chat_conversations_by_asker ON chat_conversations (asker, channel);
CREATE INDEX chat_conversations_by_thread ON chat_conversations (thread);
CREATE INDEX chat_conversations_by_time ON chat_conversations (updated_at);
CREATE INDEX chat_messages_by_conversation ON chat_messages (conversation);
CREATE INDEX chat_inbox_waiting ON chat_inbox (author) WHERE message IS NOT NULL;
CREATE INDEX chat_posts_by_conversation ON chat_posts (conversation);
CREATE INDEX chat_posts_by_message ON chat_posts (message_id);
CREATE INDEX chat_posts_by_state ON chat_posts (state);
CREATE INDEX desk_threads_by_identity ON desk_threads (remote_id, kind, site);
CREATE INDEX desk_threads_by_group ON desk_threads (outcome, state, source, active_at);
CREATE INDEX desk_threads_by_cause ON desk_threads (outcome, active_at, state, source);
CREATE INDEX desk_threads_by_time ON desk_threads (active_at, state, source, outcome);
CREATE INDEX desk_threads_by_age ON desk_threads (created_at, outcome);
CREATE INDEX desk_threads_by_basis ON desk_threads (basis);
CREATE INDEX desk_threads_unanswered ON desk_threads (signature, created_at, outcome, state) WHERE signature != '';
CREATE INDEX desk_threads_corrected ON desk_threads (corrected) WHERE corrected IS NOT NULL;
CREATE INDEX desk_sends_by_thread ON desk_sends (thread);
CREATE INDEX desk_sends_by_state ON desk_sends (state, due_at);
CREATE UNIQUE INDEX desk_sends_one_at_a_time ON desk_sends (thread) WHERE state != 'sent';
