"""The loop: the script is offered, and its report decides. The reports were recorded on an H200."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.script.command_output import without_absent_nvcc
from bot.script.handout import FILE_NAME, how_to_run
from bot.triage import Options, diagnose
from classifiers.cleaning import prepare
from kb.facts import Facts, Trust
from tests.bot.probe.running import recorded

HEALTHY = recorded("healthy")
ON_A_DESKTOP = HEALTHY.replace("place=container, ", "")
OLD_DRIVER = (
    ON_A_DESKTOP.replace("580.178.04, cuda=13.0, ptx=9.0", "456.71, cuda=11.1, ptx=7.1")
    .replace("NVIDIA H200, capability=9.0", "GeForce GTX 1050, capability=6.1")
    .replace("os=linux, release=ubuntu-24.04", "os=windows")
)
CLAIM = "Error 222: the provided PTX was compiled with an unsupported toolchain. CUDA 11.2, driver 461.40, GTX 1050"
NO_GPU = "RuntimeError: CUDA error: no CUDA-capable device is detected"
NO_MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
VAGUE = "torch.cuda.is_available() returns False, what is wrong?"


@pytest.mark.parametrize(
    ("name", "cause", "said"),
    [
        ("209", "arch-mismatch", "-gencode arch=compute_90,code=sm_90"),
        ("222", "stale-driver", "-gencode arch=compute_90,code=sm_90"),
        ("hidden", "no-device", "CUDA_VISIBLE_DEVICES"),
        ("stub", "missing-library", "stubs"),
        ("jit-disabled", None, "Unset CUDA_DISABLE_PTX_JIT"),
        ("healthy", None, "rules out"),
        ("healthy-without-pynvml", None, "rules out"),
        ("torch", None, "torch will run"),
        ("209-mended", None, "saxpy will run"),
        ("222-mended", None, "saxpy will run"),
    ],
)
def test_a_report_as_the_only_message(name, cause, said):
    diagnosis = diagnose([recorded(name)])
    assert (diagnosis.action, diagnosis.cause) == ("answer" if cause else "ask", cause) and said in diagnosis.reply
    expected = {"gpu": "H200", "compute_capability": "9.0", "driver": "580.178.04", "os": "linux"}
    assert expected.items() <= diagnosis.stated_facts().items()
    assert diagnosis.facts.fact("driver").trust == Trust.MEASURED
    assert diagnose([prepare(recorded(name))]).reply == diagnosis.reply


@pytest.mark.parametrize(("code", "cause"), [(209, "arch-mismatch"), (222, "stale-driver")])
def test_a_real_failure_is_settled_then_ruled_out_once_mended(code, cause):
    messages = [recorded(f"{code}-failure"), recorded(str(code))]
    assert diagnose(messages).cause == cause and diagnose(messages).confidence >= 0.99
    assert "-DCMAKE_CUDA_ARCHITECTURES=90" in diagnose([*messages, "I build with CMake"]).reply
    mended = diagnose([*messages, recorded(f"{code}-mended")])
    assert mended.cause is None and "look next at what the program loads" in mended.reply
    assert diagnose([*messages, f"That fixed it, thanks!\n{recorded(f'{code}-mended')}"]).solved


@pytest.mark.parametrize("messages", [[CLAIM, OLD_DRIVER], [f"{CLAIM}\n{OLD_DRIVER}"], [f"{OLD_DRIVER}\n{CLAIM}"]])
def test_a_report_overrides_a_claim(messages):
    diagnosis = diagnose(messages)
    assert (diagnosis.cause, diagnosis.facts.get("driver")) == ("stale-driver", "456.71")
    assert diagnosis.reply.startswith("You wrote 461.40, but the loaded driver is 456.71.\n")


def test_a_gpu_that_hangs_is_not_said_to_be_invisible():
    reply = diagnose([HEALTHY.replace("launch=ok", "launch=cuLaunchKernel:hang")]).reply
    assert reply.startswith("**CUDA cannot use the GPU.**") and "cuLaunchKernel hangs" in reply


def test_the_targets_of_a_file_without_host_code_are_facts():
    cubin = recorded("209").replace("name=saxpy, bits=64", "name=saxpy.cubin")
    assert "holds only `sm_75`" in diagnose([cubin]).reply


def test_a_true_claim_is_not_corrected():
    assert "You wrote" not in diagnose([f"{NO_GPU} on an H200, driver 580, CUDA 13", recorded("hidden")]).reply


def test_nvidia_smi_outdates_a_report_and_a_claim_does_not():
    assert diagnose([CLAIM, OLD_DRIVER, "I updated, driver 461.40 now"]).facts.get("driver") == "456.71"
    assert diagnose([CLAIM, OLD_DRIVER, recorded("without-python")]).facts.get("driver") == "580.178.04"


def test_the_commands_for_someone_without_python_are_understood():
    output = recorded("without-python")
    facts = diagnose([recorded("209-failure"), output]).facts.values()
    assert {"gpu": "H200", "driver": "580.178.04", "driver_cuda": "13.0", "toolkit": "13.0"}.items() <= facts.items()
    older = output.replace("580.178.04", "456.71").replace("Version: 13.0", "Version: 11.1").split("nvcc:")[0]
    assert diagnose([CLAIM, older]).reply.startswith("You wrote 461.40, but the loaded driver is 456.71.")


@pytest.mark.parametrize("messages", [[NO_GPU, HEALTHY], [HEALTHY, NO_GPU]])
def test_a_healthy_report_rules_a_cause_out_and_says_where_to_look(messages):
    diagnosis = diagnose(messages)
    assert diagnosis.cause is None and "no-device" not in dict(diagnosis.candidates)
    assert "rules out a missing or hidden GPU" in diagnosis.reply and "what differs where it fails" in diagnosis.reply


def test_a_healthy_report_leaves_other_causes_standing():
    assert diagnose([NO_MEMORY, HEALTHY]).cause == "out-of-memory"
    assert diagnose([recorded("209-failure"), HEALTHY]).cause == "arch-mismatch"
    assert diagnose([HEALTHY, "thanks"]).action == "silent"


def test_a_healthy_host_says_nothing_of_the_container():
    diagnosis = diagnose([f"In my Docker container: {NO_GPU}", ON_A_DESKTOP])
    assert "on the host" in diagnosis.reply and "rules out" not in diagnosis.reply


def test_a_hidden_gpu_does_not_explain_a_failed_build():
    build = "host_config.h: #error -- unsupported GNU version! gcc versions later than 12 are not supported!"
    assert diagnose([build, recorded("hidden")]).cause == "host-compiler"


def test_an_installed_torch_is_not_blamed_for_another_program():
    cpu_only = HEALTHY.replace("+cu130", "+cpu")
    assert diagnose([VAGUE, cpu_only]).cause == "cpu-only-build"
    assert diagnose([recorded("209-failure"), cpu_only]).cause == "arch-mismatch"


def test_a_driver_too_old_for_the_installed_torch():
    assert diagnose([VAGUE, HEALTHY.replace("580.178.04, cuda=13.0", "535.54.03, cuda=12.2")]).cause == "stale-driver"


def test_a_new_failure_is_not_held_to_the_last_report():
    assert diagnose([recorded("hidden"), NO_MEMORY]).candidates[0][0] == "out-of-memory"


@pytest.mark.parametrize("length", [150, 500, 700, -30])
def test_a_cut_off_report_is_said_to_be_cut_off_and_its_verdict_is_no_error(length):
    diagnosis = diagnose([recorded("hidden")[:length]])
    assert diagnosis.action == "ask" and "cut off" in diagnosis.reply and not diagnosis.failure


def test_a_cut_off_report_still_corrects_what_it_can():
    reply = diagnose([CLAIM, OLD_DRIVER[: OLD_DRIVER.index("cuda tools")]]).reply
    assert "cut off" in reply and "the loaded driver is 456.71" in reply


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(["222", "stub", "torch", "hidden"]), st.data())
def test_an_edited_report_gets_a_safe_reply(name, data):
    parts = recorded(name).split("=")
    values = st.sampled_from(["", "0", "99999", "9.9", "ok", "x:error-0", "runs", "<@U1> @everyone **x**", "a" * 300])
    for index, value in data.draw(st.dictionaries(st.integers(1, len(parts) - 1), values, max_size=3)).items():
        parts[index] = value + parts[index][min(parts[index].find(",") % 9999, parts[index].find(";") % 9999) :]
    reply = diagnose([CLAIM, "=".join(parts)]).reply
    assert 0 < len(reply) <= 1800 and reply.count("```") % 2 == 0 and "@everyone" not in reply and "<@U" not in reply


def test_the_script_is_offered_with_a_question_that_it_would_answer():
    assert f"python {FILE_NAME} torch" in diagnose([VAGUE], Options(addressed=True)).reply
    assert "script" not in diagnose([VAGUE], Options(addressed=True, offer_script=False)).reply
    assert "script" not in diagnose([NO_MEMORY]).reply


@pytest.mark.parametrize(
    "request_",
    [
        "Can you send me the diagnostic script?",
        "script please",
        "where is the script?",
        "ok, give me the script",
        "yes, the diagnostic script",
    ],
)
def test_the_script_on_request(request_):
    assert FILE_NAME in diagnose([CLAIM, request_]).reply
    refusal = diagnose([CLAIM, request_], Options(offer_script=False)).reply
    assert FILE_NAME not in refusal and "nvidia-smi" in refusal


def test_a_request_beside_a_failure_gets_both():
    diagnosis = diagnose([f"{NO_MEMORY}\nCould you send me the diagnostic script?"])
    assert diagnosis.cause == "out-of-memory" and FILE_NAME in diagnosis.reply


@pytest.mark.parametrize(
    "text",
    ["I can't run the diagnostic script", "I don't want the script", "here is my script", "I get the script to start"],
)
def test_other_talk_of_scripts_is_no_request(text):
    assert FILE_NAME not in (diagnose([NO_MEMORY, text]).reply or "")


@pytest.mark.parametrize(
    ("facts", "command"),
    [
        ({"python": "/opt/env/bin/python", "framework": "pytorch"}, f"/opt/env/bin/python {FILE_NAME} torch"),
        ({"python": "/tmp/$(reboot)/bin/python", "os": "linux"}, f"python3 {FILE_NAME}"),
        ({"python_env": "embedded", "app": "ComfyUI"}, rf".\python_embeded\python.exe {FILE_NAME}"),
        ({"build_system": "cmake", "os": "windows"}, f"python {FILE_NAME} YOUR_PROGRAM.exe"),
    ],
)
def test_the_command_uses_the_python_that_fails(facts, command):
    assert f"```\n{command}\n```" in how_to_run(Facts.of(**facts))


@pytest.mark.parametrize(
    "absent",
    [
        "bash: nvcc: command not found",
        "zsh: command not found: nvcc",
        "Command 'nvcc' not found, but can be installed with:\n\nsudo apt install nvidia-cuda-toolkit",
        "'nvcc' is not recognized as an internal or external command,\noperable program or batch file.",
        "nvcc : The term 'nvcc' is not recognized as the name of a cmdlet, function, or operable program.\n"
        "Check the spelling of the name, and try again.\nAt line:1 char:1\n+ nvcc --version\n+ ~~~~\n"
        "    + FullyQualifiedErrorId : CommandNotFoundException",
    ],
)
def test_that_nvcc_is_absent_is_no_new_failure(absent):
    output = recorded("without-python").split("nvcc:")[0] + absent
    assert diagnose([recorded("209-failure"), "script please", output]).cause == "arch-mismatch"
    assert without_absent_nvcc(absent, diagnose([recorded("209-failure")])) == absent


def test_the_queries_that_answers_ask_for_are_understood():
    reply = diagnose([CLAIM, "name, driver_version\nGeForce GTX 1050, 456.71"]).reply
    assert reply.startswith("You wrote 461.40, but the loaded driver is 456.71.")
    assert "sm_86" in diagnose([recorded("209-failure"), "name, compute_cap\nNVIDIA Graphics Device, 8.6"]).reply
