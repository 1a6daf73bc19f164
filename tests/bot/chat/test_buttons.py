from bot import community as own_knowledge
from bot.script.handout import FILE_NAME, script_source
from bot.store import chat_erasing
from tests.bot.chat.communities import ARCH, MEMORY


async def verdicts(community):
    sql = "SELECT cause, verdict FROM chat_feedback ORDER BY created_at"
    return await community.database.read(lambda db: db.execute(sql).fetchall())


async def test_solved_works_after_a_restart(community):
    await community.say("ann", ARCH)
    await community.restart()
    assert await community.press("ann", community.replies()[0], "Solved") is None
    (reply,) = community.replies()
    assert "sm_120" in reply.text and "Marked as solved" in reply.text and reply.buttons == []
    assert await verdicts(community) == [("arch-mismatch", "solved")]


async def test_only_the_asker_and_moderators_decide(community):
    await community.say("ann", ARCH)
    (reply,) = community.replies()
    for label in ("Solved", "Not it", "Dismiss"):
        refusal = await community.press("bob", reply, label)
        assert refusal.private and "Only the asker" in refusal.text
    assert community.replies()[0].text == reply.text
    await community.press("mod", reply, "Solved")
    assert (await community.stored())[0].state == "solved"


async def test_not_it_offers_the_next_candidate_and_then_calls_a_person(community):
    phrase = own_knowledge.Phrase("own:frob", "Frob bug", "frob.py", "Update to Frob 2.")
    own_knowledge.save(own_knowledge.Knowledge(phrases=(phrase,)))
    await community.command("mod", "moderators", room="staff", where="here")
    await community.say("ann", f"{MEMORY}\nin frob.py")
    await community.press("ann", community.replies()[0], "Not it")
    (reply,) = community.replies()
    assert "memory" in reply.text and "next most likely" in reply.text
    assert community.replies("staff") == []

    await community.press("ann", reply, "Not it")
    (reply,), (call,) = community.replies(), community.replies("staff")
    assert "asked the moderators" in reply.text and "Not it" not in reply.buttons
    assert "A person is needed" in call.text and (await community.stored())[0].url in call.text
    assert await verdicts(community) == [("own:frob", "wrong"), ("out-of-memory", "wrong")]


async def test_without_a_moderators_channel_it_asks_the_room(community):
    question = await community.say("ann", ARCH)
    while "Not it" in community.replies()[0].buttons:
        await community.press("ann", community.replies()[0], "Not it")
    await community.edit("ann", question, f"{ARCH} (on Windows)")
    (reply,) = community.replies()
    assert "needs a person" in reply.text
    assert (await community.stored())[0].state == "needs-human"


async def test_dismiss_removes_the_reply_for_good(community):
    question = await community.say("ann", ARCH)
    await community.press("ann", community.replies()[0], "Dismiss")
    await community.edit("ann", question, ARCH.replace("5090", "3060"))
    await community.say("ann", MEMORY, under=question)
    assert community.replies() == []
    assert (await community.stored())[0].state == "dismissed"


async def test_a_reply_that_a_moderator_deletes_is_dismissed(community):
    question = await community.say("ann", ARCH)
    await community.delete("mod", community.replies()[0])
    await community.edit("ann", question, ARCH.replace("5090", "3060"))
    assert community.replies() == []
    assert (await community.stored())[0].state == "dismissed"


async def test_anyone_gets_the_script_with_how_to_run_it(community):
    await community.say("ann", MEMORY)
    sent = await community.press("bob", community.replies()[0], "Get the diagnostic script")
    assert sent.file.decode() == script_source()
    assert f"{FILE_NAME} torch" in sent.text


async def test_the_operator_can_switch_the_script_off(community):
    await community.say("ann", ARCH)
    await community.restart(offer_script=False)
    await community.say("bob", ARCH)
    old, new = community.replies()
    assert new.buttons == ["Solved", "Not it", "Dismiss"]
    for refusal in (
        await community.press("ann", old, "Get the diagnostic script"),
        await community.command("ann", "script"),
    ):
        assert "switched the diagnostic script off" in refusal.text and not refusal.file


async def test_an_expired_conversation_keeps_its_reply_and_its_buttons_say_so(community):
    await community.say("ann", ARCH)
    assert await community.database.write(chat_erasing.expire, 30) == 0
    await community.database.write(
        lambda db: db.execute("UPDATE chat_conversations SET updated_at = updated_at - 31 * 86400")
    )
    assert await community.database.write(chat_erasing.expire, 30) == 1
    assert "no longer have" in (await community.press("ann", community.replies()[0], "Solved")).text
