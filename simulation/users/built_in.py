"""The simulated users that go by a short name."""

from gpdial.support.parts import Seam

from .agenda_user import AgendaUser
from .base import User
from .shopper import Shopper

USERS: Seam[User] = Seam(User, {"agenda": AgendaUser, "shopper": Shopper})
