import gymnasium as gym
import imageio.v3 as imageio
import numpy as np
import pytest

LAND, ALARM = (233, 223, 196), (209, 36, 47)


def middle_of(frame, colour):
    """The mean row and column of a colour, under the caption."""
    return np.argwhere((frame[30:] == colour).all(axis=-1)).mean(axis=0) + np.array([30, 0])


def test_a_frame_has_north_up_and_marks_the_track_where_it_breaks_a_requirement(make_env, rectangles):
    bank = {
        "position": (0, 5000),
        "core_radius": "2 km",
        "influence_radius": "2.1 km",
        "core_visibility": "90 m",
    }
    keys = {"land": rectangles("isle", (6000, 14_000, 8000, 16_000)), "env": {"render_mode": "rgb_array"}}
    env = make_env(None, {"fog": [bank]}, requirements={"sees": {"always": "visibility > 1 km"}}, **keys)
    env.reset(seed=0)
    frames = [env.render(), *(env.step([0, 1]) and env.render() for _ in range(8))]
    pixel = 512 / 27_000  # the frame is 1.35 times the route
    assert frames[0].shape == (512, 512, 3) and frames[0].dtype == np.uint8
    assert middle_of(frames[0], LAND) == pytest.approx([256 - 5000 * pixel, 256 + 7000 * pixel], abs=3)
    assert middle_of(frames[-1], ALARM) == pytest.approx([256 + 5500 * pixel, 256], abs=3)
    assert frames[0][int(256 + 5000 * pixel), 270].max() < 120 < frames[0][300, 100].min()
    env.reset(seed=0)
    assert np.array_equal(env.render(), frames[0])


@pytest.mark.parametrize("vector", [False, True])
def test_record_video_writes_a_film(tmp_path, vector):
    options = {"scenario": "first-voyage", "render_mode": "rgb_array"}
    if vector:
        env = gym.wrappers.vector.RecordVideo(
            gym.make_vec("offing/Route-v0", 2, **options), str(tmp_path / "films")
        )
    else:
        env = gym.wrappers.RecordVideo(gym.make("offing/Route-v0", **options), str(tmp_path / "films"))
    env.reset(seed=0)
    for _ in range(6):
        env.step(np.broadcast_to([0, 1], env.action_space.shape))
    env.close()
    film = imageio.imread(next(tmp_path.glob("films/*.mp4")))
    assert len(film) >= 6 and not np.array_equal(film[0], film[-1])
