"""The compiled loop behind `animate`."""

import numpy as np

from ownhand.arrays import Floats, Ints, kernel

REACH = 0.15
"""x-heights of path, each way, over which a turn is measured: past a tablet's jitter, within a loop."""
LEAST_TURN = 0.06
"""1 − cos of the turn, about 20°, below which a bend does not end a piece."""
SHORTEST_PIECE = 0.3
ATTACK_LENGTH = 0.25
RELEASE_LENGTH = 0.4


@kernel
def move_pen(xy: Floats, bounds: Ints, x_height: float, motion: Floats, table: Floats) -> tuple[Floats, Floats]:
    """Milliseconds and pressure at each point. `motion` holds `Motion`'s fields in order.

    A stroke is cut into pieces at its curvature maxima. Each piece runs through the stretch of
    the profile between its two corners' speeds, so that speed has no step where pieces meet.
    """
    speed, isochrony, corner_speed, corner_power = motion[0], motion[1], motion[2], motion[3]
    landing, leaving, lift_ms, air_ms = motion[4], motion[5], motion[8], motion[9]
    pressure, downstroke, attack, release = motion[10], motion[11], motion[12], motion[13]
    steps = table.shape[1] - 1
    t, p = np.empty(len(xy)), np.empty(len(xy))
    along, turn = np.empty(len(xy)), np.empty(len(xy))
    corners = np.empty(len(xy) + 1, np.int64)
    for stroke in range(len(bounds) - 1):
        first, last = bounds[stroke], bounds[stroke + 1] - 1
        t[first] = along[first] = 0.0
        if stroke:
            hop = np.sqrt((xy[first, 0] - xy[first - 1, 0]) ** 2 + (xy[first, 1] - xy[first - 1, 1]) ** 2)
            t[first] = t[first - 1] + lift_ms + air_ms * np.sqrt(hop / x_height)
        for i in range(first, last):
            step = np.sqrt((xy[i + 1, 0] - xy[i, 0]) ** 2 + (xy[i + 1, 1] - xy[i, 1]) ** 2)
            along[i + 1] = along[i] + step / x_height

        behind = ahead = first
        for i in range(first, last + 1):
            while along[i] - along[behind] > REACH and along[i] - along[behind + 1] >= REACH:
                behind += 1
            while ahead < last and along[ahead] - along[i] < REACH:
                ahead += 1
            ax, ay = xy[i, 0] - xy[behind, 0], xy[i, 1] - xy[behind, 1]
            bx, by = xy[ahead, 0] - xy[i, 0], xy[ahead, 1] - xy[i, 1]
            chords = np.sqrt((ax * ax + ay * ay) * (bx * bx + by * by))
            turn[i] = 1 - (ax * bx + ay * by) / chords if chords > 0 else 0.0
            down = (ay + by) / (x_height * (along[ahead] - along[behind] + 1e-9))
            rise = max(0.0, 1 - along[i] / ATTACK_LENGTH)
            fall = max(0.0, 1 - (along[last] - along[i]) / RELEASE_LENGTH)
            # A dot is pressed home: only a stroke with room to taper does so.
            taper = min(1.0, along[last] / (ATTACK_LENGTH + RELEASE_LENGTH)) ** 2
            share = (1 + downstroke * down) * (1 - taper * attack * rise * rise) * (1 - taper * release * fall * fall)
            p[i] = min(1.0, pressure * share)

        corners[0] = first
        count = 0
        for i in range(first + 1, last):
            inside = along[i] > REACH / 2 and along[last] - along[i] > REACH / 2
            if inside and turn[i] > LEAST_TURN and turn[i] >= turn[i - 1] and turn[i] > turn[i + 1]:
                if count == 0 or along[i] - along[corners[count]] > SHORTEST_PIECE:
                    count += 1
                    corners[count] = i
                elif turn[i] > turn[corners[count]]:
                    corners[count] = i
        corners[count + 1] = last

        peak = speed * max(along[corners[1]], 0.01) ** isochrony
        entry = landing * peak
        for piece in range(count + 1):
            start, end = corners[piece], corners[piece + 1]
            length = max(along[end] - along[start], 1e-9)
            following, exit_ = peak, leaving * peak
            if piece < count:
                following = speed * (along[corners[piece + 2]] - along[end]) ** isochrony
                exit_ = min(corner_speed * turn[end] ** -corner_power, 0.95 * min(peak, following))
            at = entry / peak * steps
            head = table[0, int(at)] + (at - int(at)) * (table[0, int(at) + 1] - table[0, int(at)])
            at = exit_ / peak * steps
            tail = table[1, int(at)] + (at - int(at)) * (table[1, int(at) + 1] - table[1, int(at)])
            scale = 1000 * length / (tail - head) / peak
            before = 0.0
            for i in range(start, end + 1):
                at = (head + (tail - head) * (along[i] - along[start]) / length) * steps
                cell = min(int(at), steps - 1)
                now = table[2, cell] + (at - cell) * (table[2, cell + 1] - table[2, cell])
                if i > start:
                    t[i] = t[i - 1] + scale * (now - before)
                before = now
            peak, entry = following, exit_
    return t, p
