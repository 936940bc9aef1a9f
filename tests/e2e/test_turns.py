"""Applications that hold the GPU one at a time."""

from client import BUILD
from processes import running_in
from waiting import until


def test_two_apps_take_turns_in_full_batches_and_never_meet(client, new_project):
    for name, usage in {"thirds": 0.33, "halves": 0.5}.items():
        project = new_project(name).app(BUILD / "lib/divvy/demo-primes", name, gpus=usage)
        for number in range(4):
            project.task(f"{name}{number}", app=name, given=b"0 100000")
    client.prefer(cpu_scheduling_period_minutes=0.05)
    client.start()

    batches = []

    def has_gone_round():
        # The second count of thirds tells a change of turn between the two looks from a meeting.
        thirds, halves, again = (
            len(running_in(client.dir, app)) for app in ("thirds", "halves", "thirds")
        )
        assert not (thirds and halves and again)
        for batch in {(thirds, 0), (0, halves)} & {(3, 0), (0, 2)} - set(batches[-1:]):
            batches.append(batch)
        return len(batches) >= 3

    until(has_gone_round, 120)
