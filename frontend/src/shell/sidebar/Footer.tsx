import { ChevronUp, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../../components/Button";
import { navigate, useRoute, type Route } from "../memory";
import { setupPlaces, statusPlaces } from "../places";
import { Link, rowLook } from "./Link";

/** The set-up screens unfold on a click, and stay unfolded for as long as one of them is open. */
export function Footer() {
  const route = useRoute();
  const [toggledOn, setToggledOn] = useState<Route>();
  const inSetup = setupPlaces.some((place) => place.route.screen === route.screen);
  const toggled = toggledOn === route;
  const unfolded = inSetup !== toggled;
  return (
    <div className="shrink-0 border-t p-2">
      {unfolded && (
        <div role="group" aria-label="Set-up screens" className="mb-1 grid grid-cols-2 gap-px">
          {setupPlaces.map(({ icon: Icon, label, route }) => (
            <Link key={label} to={route}>
              <Icon className="text-muted" /> {label}
            </Link>
          ))}
        </div>
      )}
      <div className="flex items-center gap-px">
        <button
          type="button"
          aria-expanded={unfolded}
          className={`${rowLook} text-muted hover:text-ink`}
          onClick={() => setToggledOn(toggled ? undefined : route)}
        >
          <SlidersHorizontal /> Set up
          <ChevronUp className={unfolded ? "rotate-180" : ""} />
        </button>
        {statusPlaces.map(({ icon: Icon, label, route: to }) => (
          <IconButton
            key={label}
            label={label}
            aria-current={to.screen === route.screen ? "page" : undefined}
            className="aria-[current]:bg-selected aria-[current]:text-ink"
            onClick={() => navigate(to)}
          >
            <Icon />
          </IconButton>
        ))}
      </div>
    </div>
  );
}
