"""Older Wacom tablets by product id. The figures are those of the Linux 6.12 driver."""

from typing import NamedTuple

from drivers.decoders.sensor import SEVEN_BIT_TILT, Axis, Sensor
from drivers.decoders.wacom_usb import (
    Bamboo,
    Dtu,
    EarlyIntuos,
    Graphire,
    GraphireBluetooth,
    Intuos,
    IntuosWithoutTilt,
    SigningDisplay,
    WacomLayout,
)

WACOM = 0x056A


class Product(NamedTuple):
    layout: type[WacomLayout]
    max_x: int
    max_y: int
    max_pressure: int
    per_mm: int
    margin: float | None = None  # millimetres of sensor around the picture; None if not a display

    def sensor(self, name: str) -> Sensor:
        return Sensor(
            name,
            Axis(0, self.max_x, self.per_mm),
            Axis(0, self.max_y, self.per_mm),
            Axis(0, self.max_pressure),
            SEVEN_BIT_TILT if self.layout.has_tilt else None,
            is_display=self.margin is not None,
            margin=self.margin or 0.0,
        )


_BY_IDS: dict[tuple[int, ...], Product] = {
    (0x0D0, 0x0D1, 0x0D2, 0x0D4, 0x0D6): Product(Bamboo, 14720, 9200, 1023, 100),
    (0x0D7, 0x0DA, 0x0DD, 0x0DE): Product(Bamboo, 14720, 9200, 1023, 100),
    (0x300,): Product(Bamboo, 14720, 9225, 1023, 100),
    (0x302, 0x30E): Product(Bamboo, 15200, 9500, 1023, 100),
    (0x37A,): Product(Bamboo, 15200, 9500, 2047, 100),
    (0x303, 0x323): Product(Bamboo, 21600, 13500, 1023, 100),
    (0x37B,): Product(Bamboo, 21600, 13500, 2047, 100),
    (0x301,): Product(Bamboo, 21648, 13530, 1023, 100),
    (0x0D3, 0x0D5, 0x0D8, 0x0DB, 0x0DF): Product(Bamboo, 21648, 13700, 1023, 100),
    (0x0F0,): Product(Dtu, 34623, 19553, 511, 100, margin=0),
    (0x0CE,): Product(Dtu, 47864, 27011, 511, 100, margin=0),
    (0x020, 0x041): Product(EarlyIntuos, 12700, 10600, 1023, 100),
    (0x021, 0x042, 0x047): Product(EarlyIntuos, 20320, 16240, 1023, 100),
    (0x022, 0x043): Product(EarlyIntuos, 30480, 24060, 1023, 100),
    (0x023, 0x044): Product(EarlyIntuos, 30480, 31680, 1023, 100),
    (0x024, 0x045): Product(EarlyIntuos, 45720, 31680, 1023, 100),
    (0x063,): Product(Graphire, 3248, 2320, 511, 50),
    (0x061,): Product(Graphire, 3250, 2320, 255, 50),
    (0x064,): Product(Graphire, 3250, 2320, 511, 50),
    (0x069,): Product(Graphire, 5104, 3712, 511, 40),
    (0x060, 0x062): Product(Graphire, 5104, 3712, 511, 50),
    (0x010, 0x011): Product(Graphire, 10206, 7422, 511, 80),
    (0x013, 0x015): Product(Graphire, 10208, 7424, 511, 80),
    (0x012,): Product(Graphire, 13918, 10206, 511, 80),
    (0x017, 0x065): Product(Graphire, 14760, 9225, 511, 100),
    (0x06A,): Product(Graphire, 14760, 9225, 1023, 100),
    (0x014, 0x016, 0x019): Product(Graphire, 16704, 12064, 511, 80),
    (0x018,): Product(Graphire, 21648, 13530, 511, 100),
    (0x06B,): Product(Graphire, 21648, 13530, 1023, 100),
    (0x081,): Product(GraphireBluetooth, 16704, 12064, 511, 80),
    (0x0B0,): Product(Intuos, 25400, 20320, 1023, 200),
    (0x0B7,): Product(Intuos, 31496, 19685, 1023, 200),
    (0x026, 0x029, 0x0B8, 0x314): Product(Intuos, 31496, 19685, 2047, 200),
    (0x0BC,): Product(Intuos, 40640, 25400, 2047, 200),
    (0x0B1,): Product(Intuos, 40640, 30480, 1023, 200),
    (0x027, 0x02A, 0x0B9, 0x315): Product(Intuos, 44704, 27940, 2047, 200),
    (0x0B5,): Product(Intuos, 54204, 31750, 1023, 200),
    (0x0B2,): Product(Intuos, 60960, 45720, 1023, 200),
    (0x0B3,): Product(Intuos, 60960, 60960, 1023, 200),
    (0x028, 0x0BA, 0x317): Product(Intuos, 65024, 40640, 2047, 200),
    (0x0B4,): Product(Intuos, 97536, 60960, 1023, 200),
    (0x0BB,): Product(Intuos, 97536, 60960, 2047, 200),
    (0x0C6,): Product(Intuos, 53020, 33440, 1023, 200, margin=0),
    (0x304,): Product(Intuos, 59552, 33848, 1023, 200, margin=2),
    (0x333,): Product(Intuos, 59552, 33848, 2047, 200, margin=2),
    (0x0C5,): Product(Intuos, 86680, 54180, 1023, 200, margin=0),
    (0x03F,): Product(Intuos, 87200, 65600, 1023, 200, margin=0),
    (0x0CC,): Product(Intuos, 87200, 65600, 2047, 200, margin=2),
    (0x057, 0x059, 0x05B, 0x0FA): Product(Intuos, 95840, 54260, 2047, 200, margin=2),
    (0x0F4, 0x0F8): Product(Intuos, 104480, 65600, 2047, 200, margin=2),
    (0x32A, 0x32B): Product(Intuos, 120140, 67920, 2047, 200, margin=2),
    (0x33B, 0x33C): Product(IntuosWithoutTilt, 15200, 9500, 2047, 100),
    (0x33D, 0x33E): Product(IntuosWithoutTilt, 21600, 13500, 2047, 100),
    (0x0FB,): Product(SigningDisplay, 22096, 13960, 511, 100, margin=2),
    (0x32F,): Product(SigningDisplay, 22672, 12928, 511, 100, margin=2),
    (0x336,): Product(SigningDisplay, 23672, 13403, 1023, 100, margin=2),
    (0x343,): Product(SigningDisplay, 34816, 19759, 1023, 100, margin=2),
}
PRODUCTS = {product_id: product for ids, product in _BY_IDS.items() for product_id in ids}
