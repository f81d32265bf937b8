"""Stores a pick with its timing and returns the outcome, the way oTree's manual recommends."""

import random

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models
from sqlalchemy.orm import object_session

CHANCE_OF_GAIN = ((15 / 24, 8 / 10), (2 / 10, 9 / 24))
FIELDS = ("position", "context", "option", "gain", "rt_ms", "option_ms", "outcome_ms", "blank_ms")


class C(BaseConstants):
    NAME_IN_URL = "sampling"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    trials = models.IntegerField(initial=0)


class Draw(ExtraModel):
    player = models.Link(Player)
    position = models.IntegerField()
    context = models.IntegerField()
    option = models.IntegerField()
    gain = models.BooleanField()
    rt_ms = models.FloatField()
    option_ms = models.FloatField()
    outcome_ms = models.FloatField()
    blank_ms = models.FloatField()


def draw(player, pick):
    gain = random.random() < CHANCE_OF_GAIN[pick["context"]][pick["option"]]
    player.trials += 1
    Draw.create(player=player, position=player.trials, gain=gain, **pick)
    return gain


def creating_session(subsession):
    # In one large group, oTree would read every member on each message.
    subsession.set_group_matrix([[player] for player in subsession.get_players()])
    # The rows for the export are stored in bulk, which only shortens the wait before it.
    pick = dict.fromkeys(FIELDS[4:], 650.1) | {"context": 0, "option": 1, "gain": True}
    positions = range(1, subsession.session.config["stored"] + 1)
    for player in subsession.get_players() if positions else ():
        rows = [pick | {"player_id": player.id, "position": position} for position in positions]
        object_session(player).execute(Draw.__table__.insert(), rows)


class Sample(Page):
    @staticmethod
    def live_method(player, pick):
        return {player.id_in_group: {"gain": draw(player, pick)}}


def custom_export(players):
    yield ["participant", *FIELDS]
    codes = {player.id: player.participant.code for player in players}
    for row in Draw.filter():
        yield [codes[row.player_id], *(getattr(row, name) for name in FIELDS)]


page_sequence = [Sample]
