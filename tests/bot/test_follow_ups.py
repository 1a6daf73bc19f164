import pytest

from bot.follow_ups import only_acknowledges, says_solved, says_unsolved

SOLVED = [
    "that did the trick",
    "perfect, solved!",
    "Fixed by updating the driver",
    "[SOLVED] no kernel image",
    "Did that and it works now",
    "I didn't expect it, that worked",
    "Not sure why. It works now",
    "It works now, how did you know?",
    "can confirm it works now",
    "not sure why it works now",
    "don't know how but that fixed it",
]
UNSOLVED = [
    "still the same",
    "still not working",
    "the problem is not fixed",
    "I did that but nope",
    "It works now but only on the CPU",
    "That helped, but it crashes later",
    "I'll try again, but it still fails",
]
NEITHER = [
    "I hope this works",
    "reinstalled, fixed?",
    "thanks, but why does that happen?",
    "I'll tell you if that works",
    "I'm not sure this works",
    "Is the problem solved in a newer version?",
    "how do I get it working again?",
    "Nothing runs now",
    "fixed batch size of 4 gives the error too",
    "training runs again and crashes at epoch 2",
    "thanks, I'll try that but I'm at work",
    "That worked, but why does it need so much?",
    "It is still working today",
    "still downloading",
]


@pytest.mark.parametrize("text", [*SOLVED, *UNSOLVED, *NEITHER])
def test_only_a_plain_statement_tells_how_the_fix_went(text):
    assert (says_solved(text), says_unsolved(text)) == (text in SOLVED, text in UNSOLVED)


def test_a_promise_with_a_question_is_more_than_an_acknowledgement():
    assert only_acknowledges("I'll do it tonight")
    assert not only_acknowledges("I'll do it, but where do I type it?")
