"""A sunflower that grows, over unary gRPC calls. Usage: python sunflower.py SOCKET"""

import sys
from pathlib import Path
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray
from PIL import Image

# grpcio compiles .proto files that it finds on the import path.
PROTO = Path(__file__).resolve().parents[3] / "proto"
sys.path.append(str(PROTO))
service, stubs = grpc.protos_and_services("multiplane/v1/service.proto")
outcomes = grpc.protos("multiplane/v1/outcome.proto")

SIDE, CELL, SEEDS, PETALS, TICKS = 800, 64, 900, 89, 60
SHEET = BATCH = VIEW = 0
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Rejection(Exception):
    """The daemon refused a frame, and the scene is as it was."""


def submit(stub: Any, session: str, **frame: object) -> bytes:
    """Sends one frame, and returns its whole payload."""
    try:
        response = stub.Submit(service.SubmitRequest(session=session, frame=frame))
    except grpc.RpcError as failure:
        for trailer in failure.trailing_metadata() or ():
            if trailer.key == "multiplane-error-bin":
                error = outcomes.Error.FromString(trailer.value)
                raise Rejection(f"{error.field}, row {error.row}: {error.rule}") from None
        raise
    # A response carries at most 1 MiB, and `Read` fetches the rest.
    pieces = [response.data]
    while (offset := sum(map(len, pieces))) < response.outcome.payload_bytes:
        request = service.ReadRequest(session=session, frame=response.outcome.frame, offset=offset)
        pieces.append(stub.Read(request).data)
    return b"".join(pieces)


def art() -> dict[str, object]:
    """Two grey frames, for tints to colour: a seed, and a petal that points right."""
    y, x = (np.mgrid[:CELL, :CELL] + 0.5) / CELL * 2 - 1
    seed = 1 - np.hypot(x, y)
    petal = 0.3 * (1 - x * x) - abs(y)
    light = np.hstack([np.clip(0.35 + 1.3 * seed, 0, 1), 0.85 + 0.15 * x - 0.4 * abs(y)])
    alpha = np.clip(np.hstack([seed, petal]) * CELL / 2, 0, 1)
    rgba = np.dstack([light, light, light, alpha]) * 255
    return {"width": 2 * CELL, "height": CELL, "rgba": rgba.astype(np.uint8).tobytes()}


def set_rows(**columns: NDArray[Any]) -> dict[str, object]:
    """Arrays are columns as they stand, on a little-endian machine."""
    packed = {name: {"each": values.tobytes()} for name, values in columns.items()}
    return {"set_rows": {"batch": BATCH, "count": SEEDS + PETALS, "columns": packed}}


def grow(stub: Any, session: str) -> Image.Image:
    # Later rows draw on top, so the outermost come first.
    rank = np.arange(SEEDS + PETALS)[::-1]
    petal = rank >= SEEDS
    ramp = np.array([[150, 190, 60, 255], [120, 60, 25, 255], [235, 130, 30, 255], [255, 205, 30, 255]])
    tint = np.column_stack([np.interp(rank, [0, 250, SEEDS - 1, SEEDS], channel) for channel in ramp.T])
    grid = {"cell_width": CELL, "cell_height": CELL}
    view = {"id": VIEW, "width": SIDE, "height": SIDE, "background": 0x14283CFF, "format": "FORMAT_RGB"}
    setup = [
        {"set_sheet": {"id": SHEET, "raw": art(), "grid": grid, "filter": "FILTER_LINEAR"}},
        {"set_batch": {"id": BATCH, "sheet": SHEET, "origin": {"x": SIDE / 2, "y": SIDE / 2}}},
        set_rows(frame=petal.astype(np.uint32), tint=tint.astype(np.uint8)),
        {"set_view": view},
    ]
    submit(stub, session, commands=setup, keep_tick=True)

    # A sim that blows up is told which row did, and the session goes on.
    try:
        submit(stub, session, commands=[set_rows(rotation=np.where(rank == 0, np.nan, 0).astype(np.float32))])
    except Rejection as rejection:
        print(f"rejected: {rejection}")

    for tick in range(TICKS):
        size = (tick + 1) / TICKS
        angle = rank * GOLDEN_ANGLE + size
        radius = size * np.where(petal, 270 + 0.5 * (rank - SEEDS), 7.5 * np.sqrt(rank))
        moved = set_rows(
            xy=np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).astype(np.float32),
            rotation=angle.astype(np.float32),
            scale=(size * np.where(petal, 2.4, 0.21)).astype(np.float32),
        )
        pixels = submit(stub, session, commands=[moved], render=[VIEW])
    return Image.frombytes("RGB", (SIDE, SIDE), pixels)


def main(socket: str) -> None:
    # Without this option grpcio sends the path as the host name, which HTTP/2 does not allow.
    with grpc.insecure_channel(f"unix:{socket}", [("grpc.default_authority", "localhost")]) as channel:
        stub = stubs.RenderServiceStub(channel)
        session = stub.OpenSession(service.OpenSessionRequest()).session
        try:
            grow(stub, session).save("sunflower.png")
        finally:
            stub.CloseSession(service.CloseSessionRequest(session=session))
    print("wrote sunflower.png")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python sunflower.py SOCKET")
    main(sys.argv[1])
